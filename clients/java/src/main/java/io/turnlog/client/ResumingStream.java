package io.turnlog.client;

import io.grpc.ClientInterceptor;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * A stream that goes on from its last message when the connection breaks or the heartbeats stop.
 * One thread may read it, once. Reading blocks, and may throw {@link TurnlogException}.
 *
 * @param <T> the stream's messages
 */
public final class ResumingStream<T> implements Iterable<T>, AutoCloseable {
  private final Context.CancellableContext context = Context.current().withCancellation();
  private final Retries retries;
  private final BiFunction<T, ClientInterceptor, Iterator<T>> openAfter;
  private final Heartbeats heartbeats = new Heartbeats();
  private volatile boolean closed;
  private Context.CancellableContext attempt;
  private Iterator<T> call;
  private T last;
  private Consumer<T> observer = message -> {};

  /**
   * {@code openAfter} is given the last message read, or null if there was none, and an interceptor
   * for the call.
   */
  ResumingStream(Retries retries, BiFunction<T, ClientInterceptor, Iterator<T>> openAfter) {
    this.retries = retries;
    this.openAfter = openAfter;
  }

  /** Shows each message to an observer before the reader. If that throws, the stream ends. */
  ResumingStream<T> observedBy(Consumer<T> observer) {
    this.observer = observer;
    return this;
  }

  @Override
  public Iterator<T> iterator() {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return awaitMessage();
      }

      @Override
      public T next() {
        if (!awaitMessage()) {
          throw new NoSuchElementException("The stream has ended.");
        }
        retries.reset();
        heartbeats.heard();
        last = call.next();
        try {
          observer.accept(last);
        } catch (RuntimeException error) {
          close();
          throw error;
        }
        return last;
      }
    };
  }

  /** Ends the call. Any thread may do so, and the reader's loop then ends. */
  @Override
  public void close() {
    closed = true;
    context.close();
  }

  private boolean awaitMessage() {
    var outer = context.attach();
    try {
      while (!closed) {
        try {
          return attemptHasNext();
        } catch (StatusRuntimeException error) {
          call = null;
          attempt.close();
          if (!closed) {
            retries.pauseAfter(error);
          }
        }
      }
      return false;
    } finally {
      context.detach(outer);
    }
  }

  private boolean attemptHasNext() {
    if (call == null) {
      attempt = context.withCancellation();
      attempt.run(() -> call = openAfter.apply(last, heartbeats));
    }
    var current = attempt;
    var silent = Status.UNAVAILABLE.withDescription("The server's heartbeats have stopped.");
    var silence = heartbeats.await(() -> current.cancel(silent.asRuntimeException()));
    try {
      return call.hasNext();
    } finally {
      silence.cancel(false);
    }
  }
}
