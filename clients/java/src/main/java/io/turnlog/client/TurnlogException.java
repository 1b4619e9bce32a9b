package io.turnlog.client;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.ErrorInfo;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.util.Map;

/** A failed call. Branch on the reason and the rule: the message's wording may change. */
public final class TurnlogException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Status.Code code;
  private final ErrorInfo info;
  private final com.google.rpc.Status status;

  TurnlogException(com.google.rpc.Status status, Throwable cause) {
    super(status.getMessage(), cause);
    this.code = Status.fromCodeValue(status.getCode()).getCode();
    this.info = infoIn(status);
    this.status = status;
  }

  static TurnlogException from(StatusRuntimeException error) {
    var status = StatusProto.fromStatusAndTrailers(error.getStatus(), error.getTrailers());
    var code = error.getStatus().getCode();
    // This is how some broken connections show.
    if (status.getDetailsCount() == 0
        && (code == Status.Code.UNKNOWN || code == Status.Code.INTERNAL)) {
      status = status.toBuilder().setCode(Status.Code.UNAVAILABLE.value()).build();
    }
    // gRPC's own description of a refused connection is only "io exception".
    if (error.getCause() != null) {
      status = status.toBuilder().setMessage(status.getMessage() + ": " + error.getCause()).build();
    }
    return new TurnlogException(status, error);
  }

  /** The error that an honest server would give, from the client's own check. */
  static TurnlogException own(
      Status.Code code, String reason, String message, String key, String value) {
    var info = ErrorInfo.newBuilder().setReason(reason).putMetadata(key, value).build();
    var status = com.google.rpc.Status.newBuilder().setCode(code.value()).setMessage(message);
    return new TurnlogException(status.addDetails(Any.pack(info)).build(), null);
  }

  static TurnlogException of(Status status) {
    return from(status.asRuntimeException());
  }

  com.google.rpc.Status status() {
    return status;
  }

  private static ErrorInfo infoIn(com.google.rpc.Status status) {
    for (Any detail : status.getDetailsList()) {
      try {
        return detail.unpack(ErrorInfo.class);
      } catch (InvalidProtocolBufferException anotherKindOfDetail) {
        continue;
      }
    }
    return ErrorInfo.getDefaultInstance();
  }

  /** The gRPC status code. */
  public Status.Code getCode() {
    return code;
  }

  /**
   * A name from {@code ErrorReason} without its prefix, such as "RULE_REFUSED". Empty if the server
   * never answered.
   */
  public String getReason() {
    return info.getReason();
  }

  /** The id of the rule that refused a command, such as "MK-10". Otherwise empty. */
  public String getRule() {
    return info.getMetadataOrDefault("rule", "");
  }

  /** The values that go with the reason. */
  public Map<String, String> getMetadata() {
    return info.getMetadataMap();
  }

  /** Whether the same request, with the same id, can succeed after a pause. */
  public boolean isRetryable() {
    return switch (code) {
      // A server that is stopping cancels the calls that it has not begun.
      case UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED -> true;
      // Without a reason it is gRPC's own: the message is too large.
      case RESOURCE_EXHAUSTED -> !getReason().isEmpty();
      default -> false;
    };
  }
}
