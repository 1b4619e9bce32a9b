package io.turnlog.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.turnlog.v1.Decision;
import io.turnlog.v1.Header;
import io.turnlog.v1.MatchStatus;
import io.turnlog.v1.Signed;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;

/**
 * What a device knows of one seat: its secrets, and the chain of headers that it has followed. Each
 * field that is not transient is a member of seat.json.
 */
final class Seat {
  private static final int KEPT_HASHES = 32;
  private static final int KEPT_REQUESTS = 16;

  static final String PLAY = "play protobuf";

  /**
   * A signed request, kept so that a retry has the same signature and the same link.
   *
   * @param what the action, and the command without its mark
   * @param link the number of the link that was due when it was signed, or 0
   */
  record Sent(List<String> what, ByteString signed, int link, boolean hasLink) {
    Signed message() {
      return parsed(signed);
    }
  }

  /** A move that was sent with a link, and that no header has shown. Only an entry after {@code afterSeq} can hold it. */
  record Answer(int link, long decisionId, ByteString signed, long afterSeq, boolean isTold) {}

  transient SeatSecrets secrets;

  /** Of the call that enrols it. */
  String requestId = "";

  int protocol = 2;

  /** 0 until a header shows this key in a seat, and after one shows that it has gone. */
  int number;

  /** The entry that must enrol it, by the server's receipt. */
  long enrolledAt;

  /** The one seats_closed entry over which the first link is ever signed. */
  transient long rosterSeq;

  transient ByteString rosterHash = ByteString.EMPTY;

  /** Of the latest entries, up to the head at {@code seq}. */
  List<ByteString> hashes = new ArrayList<>();

  /** The hashes in receipts for entries beyond the head. */
  TreeMap<Long, ByteString> promised = new TreeMap<>();

  long seq;
  long receiptSeq;
  long decisionId;
  int hostSeat;
  boolean inLobby = true;
  boolean isOver;
  boolean mayDraw;
  boolean isHandedOver;

  /** The entry that took the seat from this key. */
  long lostAt;

  /** Whether that was its own wish. */
  boolean hasLeft;

  /** Whether the key went because the lobby reopened. */
  boolean wasReopened;

  /** How many links are spent. */
  int used;

  /** The number of the last link that was sent. */
  int released;

  LinkedHashMap<String, Sent> sent = new LinkedHashMap<>();
  List<Answer> unrecorded = new ArrayList<>();

  /** For Gson, which then has the defaults above. */
  private Seat() {}

  Seat(SeatSecrets secrets, String requestId) {
    this.secrets = secrets;
    this.requestId = requestId;
    protocol = SeatSecrets.PROTOCOL;
  }

  /** Whether this key has lost its seat, so that playing on unsigned would hide that. */
  boolean isTakenAway() {
    return lostAt > 0 && !hasLeft && !(wasReopened && inLobby);
  }

  ByteString release(int link) {
    released = Math.max(released, link);
    return secrets.link(link);
  }

  Signed sign(long at, ByteString hash, String action, ByteString command, ByteString link) {
    return secrets.sign(protocol, number, at, hash, action, command, link);
  }

  /** Signs an action with no link, and remembers it under a request's id. */
  void signAtHead(String id, List<String> what, ByteString command) {
    // The first link goes out only over the final seats, whatever the server asks.
    boolean isDue = (mayDraw || protocol != SeatSecrets.PROTOCOL) && used > 0 && used < secrets.links();
    var signed = sign(seq, head(), what.get(0), command, ByteString.EMPTY).toByteString();
    sent.put(id, new Sent(what, signed, isDue && what.get(0).equals(PLAY) ? used + 1 : 0, false));
    if (sent.size() > KEPT_REQUESTS) {
      sent.remove(sent.keySet().iterator().next());
    }
  }

  /** The same move after the same entry. False if there is nothing else to send. */
  boolean signAgain(String id, boolean withLink) {
    var earlier = sent.get(id);
    if (earlier == null || earlier.link < 2 || earlier.link > secrets.links() || earlier.hasLink == withLink) {
      return false;
    }
    var first = earlier.message();
    var link = withLink ? release(earlier.link) : ByteString.EMPTY;
    var signed = sign(first.getSeq(), first.getHash(), PLAY, first.getCommand(), link).toByteString();
    sent.put(id, new Sent(earlier.what, signed, earlier.link, withLink));
    if (withLink && earlier.link > used) {
      unrecorded.add(new Answer(earlier.link, decisionId, signed, first.getSeq(), false));
    }
    return true;
  }

  /** Counts each answer once: when its call has ended, or else when its decision has closed. */
  int newlyUnrecorded(String endedId) {
    var ended = sent.containsKey(endedId) ? moveIn(sent.get(endedId).signed) : null;
    int count = 0;
    for (int index = 0; index < unrecorded.size(); index++) {
      var each = unrecorded.get(index);
      if (!each.isTold && (moveIn(each.signed).equals(ended) || each.decisionId != decisionId)) {
        unrecorded.set(index, new Answer(each.link, each.decisionId, each.signed, each.afterSeq, true));
        count++;
      }
    }
    return count;
  }

  /** It is the same for one that was signed again without its link. */
  private static Signed moveIn(ByteString signed) {
    return parsed(signed).toBuilder().clearSignature().build();
  }

  private static Signed parsed(ByteString signed) {
    try {
      return Signed.parseFrom(signed);
    } catch (InvalidProtocolBufferException damaged) {
      return Signed.getDefaultInstance(); // The server refuses it.
    }
  }

  /** Holds the server to a hash that it has given for an entry. */
  void expect(long at, ByteString hash) {
    long index = hashes.size() - 1 - (seq - at);
    var known = at > seq ? promised.putIfAbsent(at, hash) : index >= 0 && at > 0 ? hashes.get((int) index) : null;
    if (known != null && !known.equals(hash)) {
      throw broken("The server has shown two versions of entry " + at);
    }
  }

  /** The last entry that the server has shown, or given a receipt for. */
  long furthest() {
    return promised.isEmpty() ? seq : promised.lastKey();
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
    if (number > 0 && header.hasSeatsClosed() && rosterSeq == 0) {
      rosterSeq = at;
      rosterHash = hash;
    }
    var awaited = header.getAwaitedList().stream().filter(decision -> decision.getSeat() == number);
    var own = awaited.findFirst().orElse(Decision.getDefaultInstance());
    if (number > 0 && header.getActor().getSeat() == number) {
      noteLink(header, header.hasPlayed() && mayDraw && own.getDecisionId() != decisionId);
    }
    var status = header.getStatus();
    inLobby = status == MatchStatus.MATCH_STATUS_LOBBY;
    isOver = status == MatchStatus.MATCH_STATUS_ENDED || status == MatchStatus.MATCH_STATUS_ABORTED;
    decisionId = own.getDecisionId();
    mayDraw = own.getMayDraw();
    seq = at;
    promised.remove(at);
    hashes.add(hash);
    hashes.subList(0, Math.max(0, hashes.size() - KEPT_HASHES)).clear();
  }

  BrokenHistoryException broken(String what) {
    return new BrokenHistoryException(what, secrets.matchId());
  }

  ByteString head() {
    return hashes.isEmpty() ? ByteString.EMPTY : hashes.get(hashes.size() - 1);
  }

  private void noteLink(Header header, boolean isSpent) {
    boolean isShown = !header.getLink().isEmpty();
    if (isShown) {
      if (used >= released || !header.getLink().equals(secrets.link(used + 1))) {
        throw broken("Entry " + header.getSeq() + " holds a link that this seat did not send");
      }
      unrecorded.stream()
          .filter(each -> each.link > used && each.afterSeq < header.getSeq())
          .reduce((earlier, later) -> later)
          .ifPresent(unrecorded::remove);
    }
    if (isShown || isSpent && used < secrets.links()) {
      used++;
    }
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
      int version = header.getCreated().getEngineVersion() >= SeatSecrets.PROTOCOL ? SeatSecrets.PROTOCOL : 2;
      if (secrets.links() > 0 && version != protocol) {
        throw broken("The server took this key for version " + version + " of signed play");
      }
      protocol = version;
      hostSeat = header.getCreated().getHostSeat();
    } else if (header.hasStarted() && number > 0) {
      var dropped = header.getStarted().getDroppedSeatsList();
      number -= (int) dropped.stream().filter(other -> other < number).count();
    } else if (number != 0) {
      boolean isTaken = actor == number && (inLobby && reseats || header.hasRekeyed() || header.hasEnrolled());
      if (isTaken || header.hasReopened()) {
        number = 0;
        lostAt = header.getSeq();
        hasLeft = header.hasLeft() && sent.values().stream().anyMatch(each -> each.what.get(0).equals("leave"));
        wasReopened = !isTaken;
      }
    } else if (lostAt > 0) {
      return; // Whoever held the seat meanwhile may have moved, so a key never returns.
    } else if (header.getRekeyed().getPublicKey().equals(secrets.publicKey())) {
      number = actor;
    } else if (enrolment.getPublicKey().equals(secrets.publicKey())) {
      if (!enrolment.equals(secrets.enrolment(protocol))) {
        throw broken("Entry " + header.getSeq() + " enrols this key with another chain");
      }
      number = actor;
    }
  }
}
