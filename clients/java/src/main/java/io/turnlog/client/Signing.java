package io.turnlog.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.Status.Code;
import io.turnlog.v1.AnswerProposalRequest;
import io.turnlog.v1.GetMatchRequest;
import io.turnlog.v1.GetViewRequest;
import io.turnlog.v1.LeaveMatchRequest;
import io.turnlog.v1.ProposalKind;
import io.turnlog.v1.ProposeRequest;
import io.turnlog.v1.Receipt;
import io.turnlog.v1.ReclaimSeatRequest;
import io.turnlog.v1.StartMatchRequest;
import io.turnlog.v1.SubmitRequest;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** What a client with seat keys does around each call, by docs/guides/signed-play.md. */
record Signing(Following following, Consumer<String> linkExposed) {
  private static final String LINK_NEEDED = "GEN-35";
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
      following.look(matchOf(request), receiptIn(response), ByteString.EMPTY);
    }
    return response;
  }

  ByteString newKey(String matchId) {
    var secrets = SeatSecrets.generate(matchId, 0);
    SeatFolder.add(following.root(), new Seat(secrets, ""));
    return secrets.publicKey();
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
      response = send.apply(with(request, "enrolment", folder.read().secrets.enrolment()));
    } catch (TurnlogException error) {
      if (earlier.isEmpty() && REFUSALS.contains(error.getCode())) {
        folder.remove();
      }
      throw error;
    }
    folder.keep(receiptIn(response));
    return folder.change(
        seat -> {
          seat.enrolledAt = receiptIn(response).getSeq();
          if (seat.seq >= seat.enrolledAt && seat.number == 0 && seat.lostAt == 0) {
            throw seat.broken("Entry " + seat.enrolledAt + " does not enrol this device's key");
          }
          return response;
        });
  }

  private Message signAndSend(Message given, UnaryOperator<Message> send) {
    var folder = signerOf(given);
    if (folder == null) {
      return send.apply(given);
    }
    var request = given instanceof ProposeRequest propose ? withTarget(propose, folder) : given;
    var action = actionOf(request);
    if (action == null) {
      return send.apply(request); // The server says what is wrong with it.
    }
    var command =
        request instanceof SubmitRequest submit && !submit.getCommand().hasResign()
            ? submit.getCommand().toByteString()
            : ByteString.EMPTY;
    var id = (String) valueOf(request, "request_id");
    var sent =
        folder.change(
            seat -> {
              var earlier = seat.earlier(id, action, command);
              if (earlier != null) {
                return earlier;
              }
              checkConditions(seat, request);
              return seat.signAtHead(id, action, command);
            });
    var signed = with(request, "signed", sent.signed());
    if (signed instanceof SubmitRequest submit) {
      var move = submit.toBuilder().setSignReceipt(true);
      return submit(folder, command.isEmpty() ? move : move.clearCommand(), sent.link(), send);
    }
    return send.apply(signed);
  }

  private Message submit(
      SeatFolder folder, SubmitRequest.Builder move, int link, UnaryOperator<Message> send) {
    try {
      return kept(folder, send.apply(move.build()));
    } catch (TurnlogException error) {
      // The first link goes out only over the final seats, whatever the server asks.
      boolean maySend = link > 1 && link <= folder.read().secrets.links();
      if (!error.getRule().equals(LINK_NEEDED) || !maySend) {
        throw error;
      }
    }
    move.setLink(folder.change(seat -> seat.release(link)));
    try {
      return kept(folder, send.apply(move.build()));
    } finally {
      tellIfExposed(folder, link);
    }
  }

  private void tellIfExposed(SeatFolder folder, int link) {
    try {
      following.catchUp(folder);
    } catch (TurnlogException unanswered) {
      return; // The link has then not been seen used, which is told below.
    } finally {
      var seat = folder.read();
      if (seat.used < link) {
        linkExposed.accept(
            "Seat %s of match %s sent link %s, and no entry up to %s has used it."
                    .formatted(seat.number, seat.secrets.matchId(), link, seat.seq)
                + " The operator can foresee this seat's next roll.");
      }
    }
  }

  /** Catches up, and gives the seat whose key must sign a request, or null. */
  private SeatFolder signerOf(Message request) {
    SeatFolder signer = null;
    long lostAt = 0;
    for (var folder : SeatFolder.of(following.root(), matchOf(request))) {
      var seat = following.catchUp(folder);
      boolean isStart = request instanceof StartMatchRequest;
      lostAt = Math.max(lostAt, isStart || seat.hasLeft ? 0 : seat.lostAt);
      int wanted = isStart ? seat.hostSeat : (Integer) valueOf(request, "seat");
      if (seat.number > 0 && (wanted == seat.number || wanted == 0 && !isStart)) {
        if (signer != null) {
          var message = "seat: is required, since this client has the keys of several seats.";
          throw TurnlogException.own(
              Code.INVALID_ARGUMENT, "INVALID_ARGUMENT", message, "field", "seat");
        }
        signer = folder;
      }
    }
    if (signer == null && lostAt > 0) {
      var what = " took the seat from this device's key, so nothing was sent.";
      throw refusal("GEN-32", "Entry " + lostAt + what);
    }
    return signer;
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
      return submit.getCommand().hasResign() ? "resign" : "play protobuf";
    } else if (request instanceof ProposeRequest propose) {
      return "propose " + propose.getKindValue() + " " + propose.getToSeq();
    } else if (request instanceof AnswerProposalRequest answer) {
      return "answer " + answer.getProposalId() + (answer.getAccept() ? " 1" : " 0");
    } else if (request instanceof LeaveMatchRequest) {
      return "leave";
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
      if (move.getDecisionId() != 0 && move.getDecisionId() != seat.decisionId) {
        throw refusal("GEN-3", "Too late: that decision is no longer open.");
      }
    }
  }

  private static TurnlogException refusal(String rule, String message) {
    return TurnlogException.own(Code.FAILED_PRECONDITION, "RULE_REFUSED", message, "rule", rule);
  }

  private static Message kept(SeatFolder folder, Message response) {
    folder.keep(receiptIn(response));
    return response;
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
