package io.turnlog.client;

import io.turnlog.v1.PlayRequest;
import io.turnlog.v1.PlayResponse;
import io.turnlog.v1.SubmitRequest;
import io.turnlog.v1.SubmitResult;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

final class ResendingPlayStream
    implements PlayStream, TwoWay.Ledger<PlayRequest, PlayResponse, SubmitResult> {
  private final Queue<SubmitRequest> unanswered = new ArrayDeque<>();
  private final TwoWay<PlayRequest, PlayResponse, SubmitResult> stream;

  ResendingPlayStream(TwoWay<PlayRequest, PlayResponse, SubmitResult> stream) {
    this.stream = stream;
  }

  @Override
  public void send(SubmitRequest request) {
    var withId = Requests.withId(request);
    stream.send(messageOf(withId), () -> unanswered.add(withId));
  }

  @Override
  public SubmitResult receive() {
    return stream.receive(this);
  }

  @Override
  public void close() {
    stream.close();
  }

  @Override
  public List<PlayRequest> replay() {
    return unanswered.stream().map(ResendingPlayStream::messageOf).toList();
  }

  @Override
  public List<SubmitResult> resultsIn(PlayResponse message) {
    return message.getResultsList();
  }

  @Override
  public boolean take(SubmitResult result) {
    var failure = Batches.retryableFailure(result);
    if (failure != null) {
      throw failure;
    }
    return unanswered.poll() != null;
  }

  private static PlayRequest messageOf(SubmitRequest request) {
    return PlayRequest.newBuilder().addRequests(request).build();
  }
}
