package io.turnlog.client;

import io.grpc.Context;
import io.grpc.StatusRuntimeException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;

/**
 * A stream that goes on from its last message when the connection breaks. One thread may read it,
 * once. Reading blocks, and may throw {@link TurnlogException}.
 *
 * @param <T> the stream's messages
 */
public final class ResumingStream<T> implements Iterable<T>, AutoCloseable {
  private final Context.CancellableContext context = Context.current().withCancellation();
  private final Retries retries;
  private final Function<T, Iterator<T>> openAfter;
  private volatile boolean closed;
  private Iterator<T> call;
  private T last;

  /** {@code openAfter} is given the last message read, or null if there was none. */
  ResumingStream(Retries retries, Function<T, Iterator<T>> openAfter) {
    this.retries = retries;
    this.openAfter = openAfter;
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
        last = call.next();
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
          if (call == null) {
            call = openAfter.apply(last);
          }
          return call.hasNext();
        } catch (StatusRuntimeException error) {
          call = null;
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
}
