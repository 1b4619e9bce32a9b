package io.turnlog.client;

import io.turnlog.v1.WatchManyRequest;
import io.turnlog.v1.WatchManyResponse;
import io.turnlog.v1.WatchRequest;
import io.turnlog.v1.WatchResult;
import io.turnlog.v1.WatchStart;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Many watches on one stream. Any thread may start and stop them, and one may receive. If the
 * stream breaks or the heartbeats stop, each watch goes on from its last result on a new one.
 */
public final class WatchManyStream implements AutoCloseable {
  private final Map<Long, WatchRequest> open = new LinkedHashMap<>();
  private final AtomicLong lastId = new AtomicLong();
  private final Watches watches = new Watches();
  private final TwoWay<WatchManyRequest, WatchManyResponse, WatchResult> stream;

  WatchManyStream(TwoWay<WatchManyRequest, WatchManyResponse, WatchResult> stream) {
    this.stream = stream;
  }

  /** Starts a watch, and gives the id that its results will have. */
  public long start(WatchRequest request) {
    long id = lastId.incrementAndGet();
    stream.send(starting(id, request), () -> open.put(id, request));
    return id;
  }

  /** Ends a watch. Nothing more comes of it. */
  public void stop(long watchId) {
    stream.send(WatchManyRequest.newBuilder().addStop(watchId).build(), () -> open.remove(watchId));
  }

  /**
   * Waits for the next result, which {@link TurnlogClient#responseOf(WatchResult)} unwraps. A watch
   * has ended after {@code over} or an error.
   */
  public WatchResult receive() {
    return stream.receive(watches);
  }

  /** Ends the stream. Any thread may do so, and {@link #receive} then fails with CANCELLED. */
  @Override
  public void close() {
    stream.close();
  }

  private static WatchManyRequest starting(long id, WatchRequest request) {
    var start = WatchStart.newBuilder().setWatchId(id).setRequest(request);
    return WatchManyRequest.newBuilder().addStart(start).build();
  }

  private final class Watches
      implements TwoWay.Ledger<WatchManyRequest, WatchManyResponse, WatchResult> {
    @Override
    public List<WatchManyRequest> replay() {
      return open.entrySet().stream().map(each -> starting(each.getKey(), each.getValue())).toList();
    }

    @Override
    public List<WatchResult> resultsIn(WatchManyResponse message) {
      return message.getResultsList();
    }

    @Override
    public boolean take(WatchResult result) {
      var request = open.get(result.getWatchId());
      if (request == null) {
        return false;
      }
      var error = result.hasError() ? new TurnlogException(result.getError(), null) : null;
      // One watch over the caller's limit must not make all the others start again.
      if (error != null && error.isRetryable() && !error.getReason().equals("RATE_LIMITED")) {
        throw error;
      }
      if (error != null || result.getResponse().hasOver()) {
        open.remove(result.getWatchId());
      } else if (result.getResponse().hasReceipt()) {
        var receipt = result.getResponse().getReceipt();
        var next = request.toBuilder().setAfterSeq(receipt.getSeq()).setAfterHash(receipt.getHash());
        open.put(result.getWatchId(), next.build());
      }
      return true;
    }
  }
}
