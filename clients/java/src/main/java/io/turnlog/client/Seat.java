package io.turnlog.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.turnlog.v1.Decision;
import io.turnlog.v1.Header;
import io.turnlog.v1.MatchStatus;
import io.turnlog.v1.Signed;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** What a device knows of one seat: its secrets, and the chain of headers that it has followed. */
final class Seat {
  private static final int KEPT_HASHES = 32;
  private static final int KEPT_REQUESTS = 16;

  /** A signed request, kept so that a retry has the same signature and the same link. */
  record Sent(String requestId, String action, Signed signed, int link) {}

  final SeatSecrets secrets;

  /** Of the call that enrols it. */
  final String requestId;

  /** 0 until a header shows this key in a seat, and after one shows that it has gone. */
  int number;

  /** The entry that must enrol it, by the server's receipt. */
  long enrolledAt;

  /** The one seats_closed entry over which the first link is ever signed. */
  long rosterSeq;

  ByteString rosterHash = ByteString.EMPTY;

  /** Of the latest entries up to the head at {@code seq}, and from receipts beyond it. */
  final TreeMap<Long, ByteString> hashes = new TreeMap<>();

  long seq;
  long receiptSeq;
  long decisionId;
  int hostSeat;
  boolean inLobby;

  /** The entry that took the seat from this key. */
  long lostAt;

  /** Whether that was its own wish. */
  boolean hasLeft;

  /** How many links headers have shown. */
  int used;

  /** How many links have been sent. */
  int released;

  final List<Sent> sent = new ArrayList<>();

  Seat(SeatSecrets secrets, String requestId) {
    this.secrets = secrets;
    this.requestId = requestId;
  }

  ByteString release(int link) {
    released = Math.max(released, link);
    return secrets.link(link);
  }

  /** Gives the signature that this very request has had before, or null. */
  Sent earlier(String id, String action, ByteString command) {
    return sent.stream()
        .filter(each -> each.requestId.equals(id) && each.action.equals(action))
        .filter(each -> each.signed.getCommand().equals(command))
        .findFirst()
        .orElse(null);
  }

  Sent signAtHead(String id, String action, ByteString command) {
    var signed = new Sent(id, action, secrets.sign(number, seq, head(), action, command), used + 1);
    sent.add(signed);
    sent.subList(0, Math.max(0, sent.size() - KEPT_REQUESTS)).clear();
    return signed;
  }

  /** Holds the server to a hash that it has given for an entry. */
  void expect(long at, ByteString hash) {
    var known = at > seq ? hashes.putIfAbsent(at, hash) : hashes.get(at);
    if (known != null && !known.equals(hash)) {
      throw broken("The server has shown two versions of entry " + at);
    }
  }

  /** The last entry that the server has shown, or given a receipt for. */
  long furthest() {
    return hashes.isEmpty() ? 0 : hashes.lastKey();
  }

  /** Moves the head on to a header, unless it is already past it. */
  void follow(ByteString headerBytes) {
    Header header;
    try {
      header = Header.parseFrom(headerBytes);
    } catch (InvalidProtocolBufferException unreadable) {
      throw broken("The server sent a header that cannot be read");
    }
    var hash = SeatSecrets.sha256(headerBytes);
    long at = header.getSeq();
    expect(at, hash);
    if (at <= seq) {
      return;
    }
    if (!header.getMatchId().equals(secrets.matchId())
        || at != seq + 1
        || !header.getPreviousHash().equals(head())) {
      throw broken("Entry " + at + " does not follow the entry " + seq + " seen here");
    }
    noteSeat(header);
    if (at == enrolledAt && number == 0) {
      throw broken("Entry " + at + " should enrol this device's key, and does not");
    }
    if (!header.getLink().isEmpty() && number > 0 && header.getActor().getSeat() == number) {
      if (used >= released || !header.getLink().equals(secrets.link(used + 1))) {
        throw broken("Entry " + at + " holds a link that this seat did not send");
      }
      used++;
    }
    if (number > 0 && header.hasSeatsClosed() && rosterSeq == 0) {
      rosterSeq = at;
      rosterHash = hash;
    }
    inLobby = header.getStatus() == MatchStatus.MATCH_STATUS_LOBBY;
    var own = header.getAwaitedList().stream().filter(decision -> decision.getSeat() == number);
    decisionId = own.mapToLong(Decision::getDecisionId).findFirst().orElse(0);
    seq = at;
    hashes.remove(seq - KEPT_HASHES);
  }

  BrokenHistoryException broken(String what) {
    return new BrokenHistoryException(what, secrets.matchId());
  }

  private ByteString head() {
    return hashes.getOrDefault(seq, ByteString.EMPTY);
  }

  private void noteSeat(Header header) {
    int actor = header.getActor().getSeat();
    var enrolment =
        header.hasJoined()
            ? header.getJoined().getEnrolment()
            : header.getEnrolled().getEnrolment();
    boolean reseats =
        header.hasJoined() || header.hasLeft() || header.hasReserved() || header.hasBotSeated();
    if (header.hasCreated()) {
      hostSeat = header.getCreated().getHostSeat();
    } else if (header.hasStarted() && number > 0) {
      var dropped = header.getStarted().getDroppedSeatsList();
      number -= (int) dropped.stream().filter(other -> other < number).count();
    } else if (number != 0) {
      if (actor == number && (inLobby && reseats || header.hasRekeyed() || header.hasEnrolled())) {
        number = 0;
        lostAt = header.getSeq();
        hasLeft = header.hasLeft() && sent.stream().anyMatch(each -> each.action.equals("leave"));
      }
    } else if (header.getRekeyed().getPublicKey().equals(secrets.publicKey())) {
      number = actor;
      lostAt = 0;
    } else if (lostAt == 0 && enrolment.getPublicKey().equals(secrets.publicKey())) {
      if (!enrolment.equals(secrets.enrolment())) {
        throw broken("Entry " + header.getSeq() + " enrols this key with another chain");
      }
      number = actor;
    }
  }
}
