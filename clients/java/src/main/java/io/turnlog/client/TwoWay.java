package io.turnlog.client;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;

/**
 * A two-way stream in which a new call takes the place of a broken one.
 *
 * @param <Q> the messages that it sends
 * @param <R> the messages that it gets
 * @param <T> the results in those
 */
final class TwoWay<Q, R, T> {
  /** What the stream still waits for. Its methods are called with the stream's lock held. */
  interface Ledger<Q, R, T> {
    /** What a new call must be told. */
    List<Q> replay();

    List<T> resultsIn(R message);

    /** Notes a result, and says whether to pass it on. Throws if it calls for a new call. */
    boolean take(T result);
  }

  private final Channel channel;
  private final MethodDescriptor<Q, R> method;
  private final Retries retries;
  private final Heartbeats heartbeats = new Heartbeats();
  private final Queue<T> results = new ArrayDeque<>();
  private Attempt attempt;
  private TurnlogException end;

  TwoWay(Channel channel, MethodDescriptor<Q, R> method, Retries retries) {
    this.channel = channel;
    this.method = method;
    this.retries = retries;
    this.attempt = new Attempt();
  }

  static TurnlogException closed() {
    return TurnlogException.of(Status.CANCELLED.withDescription("The stream has been closed."));
  }

  static <E> E next(BlockingQueue<E> queue) {
    try {
      return queue.take();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw TurnlogException.of(Status.CANCELLED.withDescription("The thread was interrupted."));
    }
  }

  /** {@code note} enters the message in the ledger. A broken call is left for the reader to mend. */
  synchronized void send(Q message, Runnable note) {
    requireOpen();
    note.run();
    attempt.send(message);
  }

  T receive(Ledger<Q, R, T> ledger) {
    while (true) {
      try {
        if (results.isEmpty()) {
          results.addAll(ledger.resultsIn(attempt.read()));
          // The first heartbeat comes at once, and so shows nothing.
          if (results.isEmpty() && attempt.heard > 1) {
            retries.reset();
          }
        }
        synchronized (this) {
          requireOpen();
          var result = results.poll();
          if (result != null && ledger.take(result)) {
            retries.reset();
            return result;
          }
        }
      } catch (TurnlogException failure) {
        reconnect(failure, ledger);
      }
    }
  }

  void close() {
    finish(closed());
  }

  private void reconnect(TurnlogException failure, Ledger<Q, R, T> ledger) {
    results.clear();
    hangUp(attempt, failure);
    requireOpen();
    try {
      retries.pauseAfter(failure);
    } catch (TurnlogException gaveUp) {
      finish(gaveUp);
    }
    synchronized (this) {
      requireOpen();
      attempt = new Attempt();
      ledger.replay().forEach(attempt::send);
    }
  }

  private synchronized void finish(TurnlogException why) {
    end = end == null ? why : end;
    hangUp(attempt, why);
  }

  private synchronized void requireOpen() {
    if (end != null) {
      throw end;
    }
  }

  private synchronized void hangUp(Attempt which, TurnlogException why) {
    which.fail(why);
    which.isCancelled = true;
    which.call.cancel(why.getMessage(), null);
  }

  /** One call. It asks for a message only when the last has been read. */
  private final class Attempt extends ClientCall.Listener<R> {
    private final BlockingQueue<Supplier<R>> inbox = new LinkedBlockingQueue<>();
    private final ClientCall<Q, R> call =
        heartbeats.interceptCall(method, CallOptions.DEFAULT, channel);
    private boolean isCancelled;
    private int heard;

    Attempt() {
      call.start(this, new Metadata());
      call.request(1);
    }

    @Override
    public void onMessage(R message) {
      inbox.add(() -> message);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      var why = status.isOk() ? Status.UNAVAILABLE.withDescription("It ended early.") : status;
      fail(TurnlogException.from(why.asRuntimeException(trailers)));
    }

    void fail(TurnlogException why) {
      inbox.add(
          () -> {
            throw why;
          });
    }

    void send(Q message) {
      if (!isCancelled) {
        call.sendMessage(message);
      }
    }

    R read() {
      requireOpen();
      var silent = Status.UNAVAILABLE.withDescription("The server's heartbeats have stopped.");
      var silence = heartbeats.await(() -> hangUp(this, TurnlogException.of(silent)));
      try {
        var message = next(inbox).get();
        heartbeats.heard();
        heard++;
        call.request(1);
        return message;
      } finally {
        silence.cancel(false);
      }
    }
  }
}
