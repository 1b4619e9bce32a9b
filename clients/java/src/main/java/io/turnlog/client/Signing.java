package io.turnlog.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.Status.Code;
import io.turnlog.v1.AnswerProposalRequest;
import io.turnlog.v1.Command;
import io.turnlog.v1.GetMatchRequest;
import io.turnlog.v1.GetViewRequest;
import io.turnlog.v1.LeaveMatchRequest;
import io.turnlog.v1.ProposalKind;
import io.turnlog.v1.ProposeRequest;
import io.turnlog.v1.Receipt;
import io.turnlog.v1.ReclaimSeatRequest;
import io.turnlog.v1.SetVacationRequest;
import io.turnlog.v1.StartMatchRequest;
import io.turnlog.v1.SubmitRequest;
import io.turnlog.v1.SubmitResponse;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What a client with seat keys does around each call, by docs/guides/signed-play.md. */
record Signing(Following following) {
  private static final String LINK_NEEDED = "GEN-35";
  private static final String LINK_UNWANTED = "GEN-36";
  private static final Set<Code> REFUSALS =
      Set.of(
          Code.FAILED_PRECONDITION, Code.INVALID_ARGUMENT, Code.NOT_FOUND, Code.PERMISSION_DENIED);

  /** {@code send} makes the call itself, with the request that it is given. */
  Message call(Message request, UnaryOperator<Message> send) {
    if (lacks(request, "enrolment")) {
      return enrol(request, send);
    }
    var response = lacks(request, "signed") ? signAndSend(request, send) : send.apply(request);
    if (request instanceof GetMatchRequest
        || request instanceof GetViewRequest
        || request instanceof StartMatchRequest) {
      following.look(matchOf(request), receiptIn(response), List.of());
    }
    return response;
  }

  ByteString newKey(String matchId) {
    var secrets = SeatSecrets.generate(matchId, 0);
    SeatFolder.add(following.root(), new Seat(secrets, ""));
    return secrets.publicKey();
  }

  String handOver(String matchId, int number) {
    var folder = holderOf(matchId, number);
    if (folder == null) {
      throw SeatJson.invalid("This device has no key for that seat. Call getView first if it should.");
    }
    return folder.change(
        seat -> {
          if (seat.inLobby) {
            throw SeatJson.invalid("This device has not seen the match start. Call getView once it has.");
          }
          seat.isHandedOver = true;
          return SeatJson.codeFor(seat);
        });
  }

  String takeOver(String code) {
    var seat = SeatJson.seatIn(code);
    for (var folder : SeatFolder.of(following.root(), seat.secrets.matchId())) {
      var known = folder.read();
      if (known.secrets.privateKey().equals(seat.secrets.privateKey())
          && (known.seq > seat.furthest() || known.released > seat.released)) {
        throw SeatJson.invalid("That code is older than what this device knows of the seat.");
      }
    }
    SeatFolder.add(following.root(), seat);
    return seat.secrets.matchId();
  }

  private Message enrol(Message request, UnaryOperator<Message> send) {
    var id = (String) valueOf(request, "request_id");
    var earlier =
        SeatFolder.of(following.root(), matchOf(request)).stream()
            .filter(each -> each.read().requestId.equals(id))
            .findFirst();
    var folder =
        earlier.orElseGet(
            () -> {
              var secrets = SeatSecrets.generate(matchOf(request), SeatSecrets.LINKS);
              return SeatFolder.add(following.root(), new Seat(secrets, id));
            });
    Message response;
    try {
      var seat = folder.read();
      response = send.apply(with(request, "enrolment", seat.secrets.enrolment(seat.protocol)));
    } catch (TurnlogException error) {
      if (earlier.isEmpty() && REFUSALS.contains(error.getCode())) {
        folder.remove();
      }
      throw error;
    }
    following.keep(folder, receiptIn(response));
    return folder.change(
        seat -> {
          seat.enrolledAt = receiptIn(response).getSeq();
          if (seat.seq >= seat.enrolledAt && seat.number == 0 && seat.lostAt == 0) {
            throw seat.broken("Entry " + seat.enrolledAt + " does not enrol this device's key");
          }
          return response;
        });
  }

  /** With a seat in place of its player, since keys are kept by seat. Null if there is none. */
  private Message bySeat(Message request) {
    var kind = request.getDescriptorForType();
    var player = kind.findFieldByName("player_id");
    if (player == null || !request.hasField(player) || request.hasField(kind.findFieldByName("seat"))) {
      return request;
    }
    var look = GetMatchRequest.newBuilder().setMatchId(matchOf(request)).build();
    for (var seat : following.client().getMatch(look).getMatch().getSeatsList()) {
      if (seat.getPlayerId().equals(request.getField(player))) {
        return request.toBuilder().clearField(player).setField(kind.findFieldByName("seat"), seat.getSeat()).build();
      }
    }
    return null;
  }

  private Message signAndSend(Message named, UnaryOperator<Message> send) {
    var given = bySeat(named);
    if (given == null) {
      return send.apply(named);
    }
    // A command from a view needs no call beforehand, if the device has followed that far.
    long shownSeq = given instanceof SubmitRequest move ? move.getCommand().getOfferedFor().getSeq() : 0;
    for (var each : SeatFolder.of(following.root(), matchOf(given))) {
      var seat = each.read();
      if (!seat.isHandedOver && (shownSeq <= 0 || shownSeq > seat.seq)) {
        following.catchUp(each);
      }
    }
    var folder = signerOf(given);
    if (folder == null) {
      return send.apply(given);
    }
    var request = given instanceof ProposeRequest propose ? withTarget(propose, folder) : given;
    var action = actionOf(request);
    if (action == null) {
      return send.apply(request); // The server says what is wrong with it.
    }
    var id = (String) valueOf(request, "request_id");
    var seat = folder.change(known -> sign(known, request, id, action));
    try {
      var response = deliver(folder, seat, request, id, send);
      following.keep(folder, receiptIn(response));
      var headers = response instanceof SubmitResponse moved ? moved.getHeaderBytesList() : List.<ByteString>of();
      following.look(matchOf(request), receiptIn(response), headers);
      return response;
    } catch (TurnlogException error) {
      try {
        if (!error.isRetryable()) {
          following.catchUp(folder);
        }
      } catch (TurnlogException unanswered) {
        error.addSuppressed(unanswered);
      }
      signerOf(request); // It says so if the key has lost its seat.
      throw error;
    } finally {
      following.tellOfUnrecorded(folder, id);
    }
  }

  /** A retry keeps the signature and the link of the first attempt. */
  private static Seat sign(Seat seat, Message request, String id, String action) {
    var command = action.equals(Seat.PLAY) ? ((SubmitRequest) request).getCommand() : Command.getDefaultInstance();
    var what = List.of(action, SeatSecrets.hex(command.toBuilder().clearOfferedFor().build().toByteString()));
    if (!seat.sent.containsKey(id) || !seat.sent.get(id).what().equals(what)) {
      checkConditions(seat, request);
      seat.signAtHead(id, what, command.toByteString());
      if (command.getOfferedFor().getDecisionId() != 0 && seat.protocol == SeatSecrets.PROTOCOL) {
        seat.signAgain(id, true);
      }
    }
    return seat;
  }

  /** Only the server can say whether a command that was built by hand answers the decision. */
  private static Message deliver(SeatFolder folder, Seat seat, Message request, String id, UnaryOperator<Message> send) {
    try {
      return send.apply(asSigned(request, seat, id));
    } catch (TurnlogException refusal) {
      boolean isNeeded = refusal.getRule().equals(LINK_NEEDED);
      if (!isNeeded && !refusal.getRule().equals(LINK_UNWANTED)) {
        throw refusal;
      }
      var again = folder.change(known -> known.signAgain(id, isNeeded) ? known : null);
      if (again == null) {
        throw refusal;
      }
      return send.apply(asSigned(request, again, id));
    }
  }

  private static Message asSigned(Message request, Seat seat, String id) {
    var sent = seat.sent.get(id);
    if (!(request instanceof SubmitRequest submit)) {
      return with(request, "signed", sent.message());
    }
    var move = submit.toBuilder().setSigned(sent.message()).setSignReceipt(true);
    move.setLink(sent.hasLink() ? seat.secrets.link(sent.link()) : ByteString.EMPTY);
    return (move.getSigned().hasCommand() ? move.clearCommand() : move).build();
  }

  /** Gives the seat whose key must sign a request, or null. */
  private SeatFolder signerOf(Message request) {
    if (request instanceof StartMatchRequest) {
      return SeatFolder.of(following.root(), matchOf(request)).stream()
          .filter(each -> each.change(seat -> seat.number > 0 && seat.number == seat.hostSeat))
          .findFirst()
          .orElse(null);
    }
    var folder = holderOf(matchOf(request), (Integer) valueOf(request, "seat"));
    if (folder != null && folder.read().isHandedOver) {
      throw refusal("GEN-32", "This seat was handed to another device. Play on there.");
    }
    return folder;
  }

  /** Of the seat with that number, or of the only one if it is 0. Null if it never had a key. */
  private SeatFolder holderOf(String matchId, int number) {
    SeatFolder holder = null;
    long lostAt = 0;
    for (var folder : SeatFolder.of(following.root(), matchId)) {
      var seat = folder.read();
      lostAt = Math.max(lostAt, seat.isTakenAway() ? seat.lostAt : 0);
      if (seat.number > 0 && (number == 0 || number == seat.number)) {
        if (holder != null) {
          var message = "seat: is required, since this client has the keys of several seats.";
          throw TurnlogException.own(
              Code.INVALID_ARGUMENT, "INVALID_ARGUMENT", message, "field", "seat");
        }
        holder = folder;
      }
    }
    if (holder == null && lostAt > 0) {
      throw refusal("GEN-32", "Entry " + lostAt + " took the seat from this device's key.");
    }
    return holder;
  }

  /** A take-back is signed with the entry that it goes back to. */
  private ProposeRequest withTarget(ProposeRequest request, SeatFolder folder) {
    if (request.getKind() != ProposalKind.PROPOSAL_KIND_TAKE_BACK || request.getToSeq() != 0) {
      return request;
    }
    var look = GetViewRequest.newBuilder().setMatchId(request.getMatchId());
    var view = following.client().getView(look.setSeat(folder.read().number).build()).getView();
    int choices = view.getTakeBackSeqsCount();
    long target = choices > 0 ? view.getTakeBackSeqs(choices - 1) : view.getSeq();
    return request.toBuilder().setToSeq(target).build();
  }

  private static String actionOf(Message request) {
    if (request instanceof SubmitRequest submit && submit.getCommand().getSerializedSize() > 0) {
      return submit.getCommand().hasResign() ? "resign" : Seat.PLAY;
    } else if (request instanceof ProposeRequest propose) {
      return "propose " + propose.getKindValue() + " " + propose.getToSeq();
    } else if (request instanceof AnswerProposalRequest answer) {
      return "answer " + answer.getProposalId() + (answer.getAccept() ? " 1" : " 0");
    } else if (request instanceof LeaveMatchRequest) {
      return "leave";
    } else if (request instanceof SetVacationRequest vacation) {
      return vacation.getAway() ? "vacation 1" : "vacation 0";
    } else if (request instanceof ReclaimSeatRequest) {
      return "reclaim";
    }
    return request instanceof StartMatchRequest ? "start" : null;
  }

  /** No signature covers them, so the server is not trusted to check them. */
  private static void checkConditions(Seat seat, Message request) {
    if (request instanceof LeaveMatchRequest leave
        && (leave.getOnlyInLobby() || !leave.getDuringPlay())
        && !seat.inLobby) {
      throw refusal("GEN-10", "The match has started, so you are still in it. To leave, set during_play.");
    }
    if (request instanceof SubmitRequest move) {
      if (move.hasExpectedSeq() && move.getExpectedSeq() != seat.seq) {
        var where = "entry " + seat.seq + ", not " + move.getExpectedSeq();
        var message = "The match is at " + where + ". Look again.";
        throw TurnlogException.own(Code.ABORTED, "STALE_SEQ", message, "seq", "" + seat.seq);
      }
      var meant = List.of(move.getDecisionId(), move.getCommand().getOfferedFor().getDecisionId());
      if (meant.stream().anyMatch(id -> id != 0 && id != seat.decisionId)) {
        throw refusal("GEN-3", "Too late: that decision is no longer open.");
      }
    }
  }

  private static TurnlogException refusal(String rule, String message) {
    return TurnlogException.own(Code.FAILED_PRECONDITION, "RULE_REFUSED", message, "rule", rule);
  }

  private static boolean lacks(Message request, String name) {
    var field = request.getDescriptorForType().findFieldByName(name);
    return field != null && !request.hasField(field);
  }

  private static Message with(Message request, String name, Message value) {
    var field = request.getDescriptorForType().findFieldByName(name);
    return request.toBuilder().setField(field, value).build();
  }

  private static Object valueOf(Message message, String name) {
    return message.getField(message.getDescriptorForType().findFieldByName(name));
  }

  private static String matchOf(Message request) {
    return (String) valueOf(request, "match_id");
  }

  private static Receipt receiptIn(Message response) {
    return (Receipt) valueOf(response, "receipt");
  }
}
