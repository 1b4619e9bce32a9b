package io.turnlog.client;

import com.google.protobuf.Message;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import java.util.UUID;

/** What the client adds to a request. */
final class Requests {
  private Requests() {}

  static boolean fitsHeader(String value) {
    return !value.isEmpty() && value.chars().allMatch(c -> c >= ' ' && c <= '~');
  }

  static Channel withHeader(Channel channel, String name, String value) {
    var headers = new Metadata();
    headers.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value);
    return ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  /** Adds the header by which a load balancer keeps a match on one node. */
  static Channel routed(Channel channel, Message request) {
    var field = request.getDescriptorForType().findFieldByName("match_id");
    var id = field == null ? "" : (String) request.getField(field);
    return fitsHeader(id) && id.length() <= 64
        ? withHeader(channel, "turnlog-match-id", id)
        : channel;
  }

  @SuppressWarnings("unchecked") // A message's builder builds the message's own type.
  static <M extends Message> M withId(M request) {
    var field = request.getDescriptorForType().findFieldByName("request_id");
    if (field == null || request.hasField(field)) {
      return request;
    }
    return (M) request.toBuilder().setField(field, UUID.randomUUID().toString()).build();
  }
}
