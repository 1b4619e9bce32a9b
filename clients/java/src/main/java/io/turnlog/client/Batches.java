package io.turnlog.client;

import io.turnlog.v1.SubmitBatchRequest;
import io.turnlog.v1.SubmitBatchResponse;
import io.turnlog.v1.SubmitRequest;
import io.turnlog.v1.SubmitResponse;
import io.turnlog.v1.SubmitResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.Function;

/** The two ways to give each command of a batch its final answer. The commands have their ids. */
final class Batches {
  private Batches() {}

  /** The result's failure, if the same command can succeed after a pause. Otherwise null. */
  static TurnlogException retryableFailure(SubmitResult result) {
    var error = result.hasError() ? new TurnlogException(result.getError(), null) : null;
    return error != null && error.isRetryable() ? error : null;
  }

  private static SubmitBatchRequest of(List<SubmitRequest> requests) {
    return SubmitBatchRequest.newBuilder()
        .addAllRequests(requests)
        .setMaxReplyBytes(TurnlogClient.MAX_REPLY_BYTES)
        .build();
  }

  /** A match's later commands go again too, since they were judged without the one that failed. */
  static List<SubmitResult> retrying(
      List<SubmitRequest> requests,
      Retries retries,
      Function<SubmitBatchRequest, SubmitBatchResponse> send) {
    var results = new ArrayList<>(send.apply(of(requests)).getResultsList());
    while (true) {
      var held = new HashSet<String>();
      var open = new ArrayList<Integer>();
      for (int index = 0; index < requests.size(); index++) {
        var matchId = requests.get(index).getMatchId();
        if (held.contains(matchId) || retryableFailure(results.get(index)) != null) {
          held.add(matchId);
          open.add(index);
        }
      }
      if (open.isEmpty()) {
        return results;
      }
      try {
        retries.pauseAfter(retryableFailure(results.get(open.get(0))));
        var later = send.apply(of(open.stream().map(requests::get).toList()));
        for (int place = 0; place < open.size(); place++) {
          results.set(open.get(place), later.getResults(place));
        }
      } catch (TurnlogException gaveUp) {
        return results; // They say which commands are still in doubt.
      }
    }
  }

  /** A signature names the entry before, so each signed command waits for the last one's answer. */
  static List<SubmitResult> oneByOne(
      List<SubmitRequest> requests, Function<SubmitRequest, SubmitResponse> submit) {
    var results = new ArrayList<SubmitResult>();
    TurnlogException failure = null;
    for (var request : requests) {
      var result = SubmitResult.newBuilder().setRequestId(request.getRequestId());
      try {
        if (failure != null && failure.isRetryable()) {
          throw failure; // The retries have run out.
        }
        result.setResponse(submit.apply(request));
      } catch (TurnlogException error) {
        failure = error;
        result.setError(error.status());
      }
      results.add(result.build());
    }
    return results;
  }
}
