import io.turnlog.client.Commands;
import io.turnlog.client.TurnlogClient;
import io.turnlog.client.TurnlogException;
import io.turnlog.machikoro.v1.Roll;
import io.turnlog.v1.Bot;
import io.turnlog.v1.CreateMatchRequest;
import io.turnlog.v1.SubmitRequest;
import io.turnlog.v1.WatchRequest;

/** Plays Machi Koro against the server's bot. */
public class Example {
  public static void main(String[] args) {
    var server = System.getenv("TURNLOG_SERVER");
    try (var client = TurnlogClient.newBuilder(server, System.getenv("TURNLOG_TOKEN")).build()) {
      var create = CreateMatchRequest.newBuilder().setGame("machi_koro").setStart(true);
      create.addPlayerIds("p1").putBots(2, Bot.BOT_STANDARD);
      play(client, client.createMatch(create.build()).getMatch().getMatchId());
    }
  }

  static void play(TurnlogClient client, String matchId) {
    var move = SubmitRequest.newBuilder().setMatchId(matchId).setSeat(1);

    // A command built by hand. Two dice need the Train Station, so the referee refuses it.
    var twoDice = Commands.of(Roll.newBuilder().setTwoDice(true).build());
    try {
      client.submit(move.setCommand(twoDice).build());
    } catch (TurnlogException error) {
      if (!error.getReason().equals("RULE_REFUSED")) {
        throw error;
      }
      System.out.println("Refused by " + error.getRule() + ": " + error.getMessage());
    }

    // The server may restart at any point: watch resumes, and submit retries under one id.
    var watch = WatchRequest.newBuilder().setMatchId(matchId).setSeat(1);
    try (var messages = client.watch(watch.setWithViews(true).setWithSentences(true).build())) {
      for (var message : messages) {
        var view = message.getView();
        if (message.hasUpdate()) {
          var update = message.getUpdate();
          System.out.println(update.getHeader().getSeq() + " " + update.getSentencesList());
          view = update.getView();
        }
        if (view.getLegalCommandsCount() > 0) {
          client.submit(move.setCommand(view.getLegalCommands(0)).build());
        }
        if (message.hasOver()) {
          System.out.println("Seat " + message.getOver().getWinners(0) + " won match " + matchId);
        }
      }
    }
  }
}
