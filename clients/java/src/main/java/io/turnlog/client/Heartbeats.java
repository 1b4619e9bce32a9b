package io.turnlog.client;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.stub.MetadataUtils;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Notices that one stream's heartbeats have stopped. Pings do not show that, since a proxy answers
 * them itself whatever has become of the node.
 */
final class Heartbeats implements ClientInterceptor {
  private static final Metadata.Key<String> INTERVAL =
      Metadata.Key.of("turnlog-heartbeat-ms", Metadata.ASCII_STRING_MARSHALLER);
  private static final long GRACE_MILLIS = 5000;
  private static final ScheduledThreadPoolExecutor TIMER = newTimer();

  private final AtomicReference<Metadata> headers = new AtomicReference<>();
  private long limitMillis;

  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
    return MetadataUtils.newCaptureMetadataInterceptor(headers, new AtomicReference<>())
        .interceptCall(method, options, next);
  }

  /** Notes a message. The limit that its call's headers give also holds for the next attempt. */
  void heard() {
    var interval = headers.get() == null ? null : headers.get().get(INTERVAL);
    var isNumber = interval != null && interval.matches("[0-9]{1,15}");
    limitMillis = isNumber ? 2 * Long.parseLong(interval) + GRACE_MILLIS : 0;
  }

  /** Runs {@code giveUp} unless the result is cancelled in time, or no interval is known. */
  Future<?> await(Runnable giveUp) {
    return limitMillis == 0
        ? CompletableFuture.completedFuture(null)
        : TIMER.schedule(giveUp, limitMillis, TimeUnit.MILLISECONDS);
  }

  private static ScheduledThreadPoolExecutor newTimer() {
    var timer =
        new ScheduledThreadPoolExecutor(
            1,
            work -> {
              var thread = new Thread(work, "turnlog-heartbeats");
              thread.setDaemon(true);
              return thread;
            });
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(1, TimeUnit.MINUTES);
    timer.allowCoreThreadTimeOut(true);
    return timer;
  }
}
