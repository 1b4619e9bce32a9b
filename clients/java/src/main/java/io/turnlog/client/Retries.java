package io.turnlog.client;

import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** Growing pauses, with jitter, for as long as the client and the current context allow. */
final class Retries {
  private final ManagedChannel connection;
  private final Duration retryFor;
  private long sinceNanos;
  private long longestMillis;

  Retries(ManagedChannel connection, Duration retryFor) {
    this.connection = connection;
    this.retryFor = retryFor;
  }

  void reset() {
    longestMillis = 0;
  }

  /** Waits for the next attempt, or throws the exception to give up with. */
  void pauseAfter(StatusRuntimeException cause) {
    pauseAfter(TurnlogException.from(cause));
  }

  void pauseAfter(TurnlogException error) {
    if (longestMillis == 0) {
      sinceNanos = System.nanoTime();
      longestMillis = 50;
    }
    if (!error.isRetryable()
        || Duration.ofNanos(System.nanoTime() - sinceNanos).compareTo(retryFor) >= 0
        || connection.isShutdown()
        || Context.current().isCancelled()) {
      throw error;
    }
    longestMillis = Math.min(2 * longestMillis, 1000);
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(longestMillis / 2, longestMillis));
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw error;
    }
    // gRPC's own pauses between connections would grow to two minutes.
    connection.resetConnectBackoff();
  }

  <T> T run(Supplier<T> attempt) {
    while (true) {
      try {
        return attempt.get();
      } catch (StatusRuntimeException error) {
        pauseAfter(error);
      }
    }
  }
}
