package io.turnlog.client;

import io.turnlog.v1.SubmitRequest;
import io.turnlog.v1.SubmitResponse;
import io.turnlog.v1.SubmitResult;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;

/** Stands in for the stream of a client with seat keys, whose commands must go one at a time. */
final class SigningPlayStream implements PlayStream {
  private final Function<SubmitRequest, SubmitResponse> submit;
  private final BlockingQueue<Optional<SubmitResult>> answered = new LinkedBlockingQueue<>();
  private volatile boolean closed;

  SigningPlayStream(Function<SubmitRequest, SubmitResponse> submit) {
    this.submit = submit;
  }

  @Override
  public synchronized void send(SubmitRequest request) {
    if (closed) {
      throw TwoWay.closed();
    }
    answered.add(Batches.oneByOne(List.of(Requests.withId(request)), submit).stream().findFirst());
  }

  @Override
  public SubmitResult receive() {
    if (closed) {
      throw TwoWay.closed();
    }
    return TwoWay.next(answered).orElseThrow(TwoWay::closed);
  }

  @Override
  public void close() {
    closed = true;
    answered.add(Optional.empty());
  }
}
