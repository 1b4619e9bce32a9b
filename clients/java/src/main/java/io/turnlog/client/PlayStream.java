package io.turnlog.client;

import io.turnlog.v1.SubmitRequest;
import io.turnlog.v1.SubmitResult;

/**
 * Commands for any matches, whose results come in the same order. Any thread may send, and one may
 * receive. If the stream breaks, the unanswered commands go again on a new one.
 */
public interface PlayStream extends AutoCloseable {
  /** Sends a command. With seat keys, it also waits for the answer. */
  void send(SubmitRequest request);

  /** Waits for the next result, which {@link TurnlogClient#responseOf(SubmitResult)} unwraps. */
  SubmitResult receive();

  /** Ends the stream. Any thread may do so, and {@link #receive} then fails with CANCELLED. */
  @Override
  void close();
}
