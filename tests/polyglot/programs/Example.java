import com.google.protobuf.Message;
import io.grpc.TlsChannelCredentials;
import io.turnlog.client.BrokenHistoryException;
import io.turnlog.client.TurnlogClient;
import io.turnlog.client.TurnlogException;
import io.turnlog.v1.*;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Scanner;
import java.util.StringJoiner;
import java.util.TreeMap;

/** The Java side of test_clients.py, test_signing_clients.py and test_table.py. */
public class Example {
  public static void main(String[] args) throws IOException {
    if (System.getenv("MATCH") != null) {
      sit(System.getenv("MATCH"));
    } else if (System.getenv("SEAT_KEYS") != null) {
      obey();
    } else if (System.getenv("MATCHES") != null) {
      var matches = System.getenv("MATCHES").split(" ");
      streams(matches[0], matches[1]);
    } else {
      tour();
    }
  }

  static TurnlogClient.Builder connect() {
    return TurnlogClient.newBuilder(System.getenv("TURNLOG_SERVER"), System.getenv("TURNLOG_TOKEN"));
  }

  static void say(String label, Object value) {
    System.out.println(label + " " + value);
  }

  static TurnlogException failure(Runnable call) {
    try {
      call.run();
    } catch (TurnlogException error) {
      return error;
    }
    throw new AssertionError("The call did not fail.");
  }

  static void sit(String matchId) {
    var client = connect().build();
    var watch = WatchRequest.newBuilder().setMatchId(matchId).setAfterSeq(0).setWithViews(true);
    for (var message : client.watch(watch.build())) {
      var view = message.getUpdate().getView();
      if (view.getAwaitedList().stream().anyMatch(open -> open.getSeat() == view.getSeat())) {
        var move = SubmitRequest.newBuilder().setMatchId(matchId).setCommand(view.getLegalCommands(0));
        System.out.println(client.submit(move.build()).getReceipt().getSeq());
      }
    }
  }

  /** The nth move of a match in which each seat rolls and buys nothing. */
  static SubmitRequest move(String matchId, int n) {
    var move = SubmitRequest.newBuilder().setMatchId(matchId).setSeat(n / 2 % 2 + 1);
    var command = move.getCommandBuilder().getMachiKoroBuilder();
    var unused = n % 2 == 0 ? command.getRollBuilder() : command.getBuyNothingBuilder();
    return move.build();
  }

  static String outcomes(List<SubmitResult> results) {
    var words = new StringJoiner(" ");
    for (var result : results) {
      try {
        words.add("" + TurnlogClient.responseOf(result).getReceipt().getSeq());
      } catch (TurnlogException error) {
        words.add(error.getReason());
      }
    }
    return words.toString();
  }

  static List<SubmitResult> playAll(TurnlogClient client, List<SubmitRequest> requests) {
    var stream = client.play();
    requests.forEach(stream::send);
    var results = requests.stream().map(request -> stream.receive()).toList();
    stream.close();
    failure(stream::receive);
    return results;
  }

  static void streams(String a, String b) {
    var client = connect().build();
    var batch = SubmitBatchRequest.newBuilder();
    for (int n = 0; n < 4; n++) {
      batch.addRequests(move(a, n)).addRequests(move(b, n));
    }
    say("batch", outcomes(client.submitBatch(batch.build()).getResultsList()));

    var watches = client.watchMany();
    var seen = new TreeMap<Long, String>();
    for (var id : List.of(a, b, "nothing", a)) {
      seen.put(watches.start(WatchRequest.newBuilder().setMatchId(id).setAfterSeq(0).build()), "");
    }
    watches.stop(seen.lastKey());

    var moves = new ArrayList<SubmitRequest>();
    for (int n = 4; n < 40; n++) {
      moves.add(move(a, n));
    }
    moves.add(move(b, 2));
    say("play", outcomes(playAll(client, moves)));
    for (var id : List.of(a, b)) {
      client.abortMatch(AbortMatchRequest.newBuilder().setMatchId(id).build());
    }
    for (int ended = 0; ended < 3; ) {
      var result = watches.receive();
      var response = result.getResponse();
      var word = response.hasUpdate() ? " " + response.getReceipt().getSeq() : "";
      if (result.hasError() || response.hasOver()) {
        ended++;
        Runnable unwrap = () -> TurnlogClient.responseOf(result);
        word = result.hasError() ? " " + failure(unwrap).getReason() : " over";
      }
      seen.merge(result.getWatchId(), word, String::concat);
    }
    seen.forEach((id, words) -> say("watch", id + words));
  }

  /** Makes the call on each line of input, and prints how it went. */
  static void obey() {
    for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
      var words = lines.nextLine().split(" ", -1);
      var settings = TurnlogClient.newBuilder(words[0], words[1]).seatKeys(Path.of(words[2]));
      if (!words[5].isEmpty()) {
        settings.serverKey(Path.of(words[5]));
      }
      try (var client = settings.onLinkExposed(message -> say("exposed", message)).build()) {
        var hex = HexFormat.of();
        say("ok", hex.formatHex(call(client, words[3], hex.parseHex(words[4]))));
      } catch (BrokenHistoryException broken) {
        say("broken", broken.getMessage());
      } catch (TurnlogException error) {
        say("refused", error.getReason() + " " + error.getRule());
      } catch (Throwable other) {
        say("failed", other);
      }
    }
  }

  static byte[] call(TurnlogClient client, String name, byte[] data) throws Throwable {
    if (name.equals("NewKey")) {
      return client.newKey(new String(data)).toByteArray();
    }
    if (name.equals("HandOver")) {
      return client.handOver(new String(data), 0).getBytes();
    }
    if (name.equals("TakeOver")) {
      return client.takeOver(new String(data)).getBytes();
    }
    var type = Class.forName("io.turnlog.v1." + name + "Request");
    var request = type.getMethod("parseFrom", byte[].class).invoke(null, data);
    if (request instanceof WatchRequest watch) {
      for (var message : client.watch(watch)) {
        if (message.getUpdate().getHeader().hasStarted()) {
          return new byte[0];
        }
      }
    }
    if (request instanceof PlayRequest play) {
      var results = playAll(client, play.getRequestsList());
      return PlayResponse.newBuilder().addAllResults(results).build().toByteArray();
    }
    var method = Character.toLowerCase(name.charAt(0)) + name.substring(1);
    try {
      var response = client.getClass().getMethod(method, type).invoke(client, request);
      return ((Message) response).toByteArray();
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause();
    }
  }

  static void tour() throws IOException {
    var authority = new File(System.getenv("AUTHORITY"));
    var tls = TlsChannelCredentials.newBuilder().trustManager(authority).build();
    var client = connect().credentials(tls).build();
    var create = CreateMatchRequest.newBuilder().setGame("machi_koro").setStart(true);
    create.addPlayerIds("p1").addPlayerIds("p2");
    var id = client.createMatch(create.build()).getMatch().getMatchId();
    say("distinct", !id.equals(client.createMatch(create.build()).getMatch().getMatchId()));

    var view = client.getView(GetViewRequest.newBuilder().setMatchId(id).setSeat(1).build());
    var move = SubmitRequest.newBuilder().setMatchId(id).setSeat(1);
    move.setCommand(view.getView().getLegalCommands(0));
    var batch = SubmitBatchRequest.newBuilder().addRequests(move).addRequests(move).build();
    var results = client.submitBatch(batch).getResultsList();
    say("accepted", TurnlogClient.responseOf(results.get(0)).getReceipt().getSeq());
    var refusal = failure(() -> TurnlogClient.responseOf(results.get(1)));
    say(refusal.getReason(), refusal.getRule());

    var stale = failure(() -> client.submit(move.setExpectedSeq(1).build()));
    say(stale.getReason(), stale.getMetadata().get("seq") + " " + stale.isRetryable());

    var watch = WatchRequest.newBuilder().setMatchId(id);
    var live = client.watch(watch.build());
    for (var message : live) {
      say("view", message.getView().getSeq());
      live.close();
    }
    client.abortMatch(AbortMatchRequest.newBuilder().setMatchId(id).setRequestId("chosen").build());
    for (var message : client.watch(watch.setAfterSeq(0).build())) {
      if (message.hasUpdate()) {
        say("update", message.getUpdate().getHeader().getSeq());
      }
    }
    var items = 0;
    try (var pages = client.readLog(ReadLogRequest.newBuilder().setFollow(true).build())) {
      for (var page : pages) {
        if ((items += page.getItemsCount()) >= 11) {
          break;
        }
      }
    }
    say("items", items);
    var record = client.exportRecord(ExportRecordRequest.newBuilder().setMatchId(id).build());
    Files.write(Path.of(System.getenv("RECORD")), record);

    var hasty = connect().credentials(tls).retryFor(Duration.ZERO).build();
    say("gave up", failure(() -> hasty.listGames(ListGamesRequest.getDefaultInstance())).isRetryable());
    var plain = connect().retryFor(Duration.ZERO).build();
    say("plain text", failure(() -> plain.getGame(GetGameRequest.getDefaultInstance())).isRetryable());
    client.close();
    say("closed", failure(() -> client.getGame(GetGameRequest.getDefaultInstance())) != null);
    try {
      TurnlogClient.newBuilder(System.getenv("TURNLOG_SERVER"), " ");
    } catch (IllegalArgumentException error) {
      say("no token", true);
    }
    // These are never called, so they connect to nothing.
    try {
      TurnlogClient.newBuilder("localhost.invalid:7460", "t").build().close();
      say("elsewhere refused", false);
    } catch (IllegalArgumentException error) {
      say("elsewhere refused", error.getMessage().contains("unencrypted"));
    }
    TurnlogClient.newBuilder("localhost.invalid:7460", "t").allowPlaintext().build().close();
    TurnlogClient.newBuilder("localhost.invalid:7460", "t").credentials(tls).build().close();
  }
}
