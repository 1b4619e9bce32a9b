package io.turnlog.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import io.turnlog.v1.Signed;
import java.io.IOException;
import java.util.List;

/** A seat as version 1.1 of this client stored it: a label, its values in order, and their SHA-256. */
final class OlderSeatFile {
  private static final String LABEL = "turnlog seat v1";

  private OlderSeatFile() {}

  /** Gives null for a file that is damaged, or is of another kind. */
  static Seat decode(ByteString file) throws IOException {
    var values = file.substring(0, Math.max(0, file.size() - SeatSecrets.SIZE));
    CodedInputStream in = values.newCodedInput();
    if (!file.endsWith(SeatSecrets.sha256(values)) || !in.readString().equals(LABEL)) {
      return null;
    }
    var secrets =
        new SeatSecrets(
            in.readString(), in.readBytes(), in.readBytes(), in.readBytes(), in.readInt32());
    var seat = new Seat(secrets, in.readString());
    seat.protocol = 2;
    seat.number = in.readInt32();
    seat.enrolledAt = in.readInt64();
    seat.rosterSeq = in.readInt64();
    seat.rosterHash = in.readBytes();
    seat.seq = in.readInt64();
    seat.receiptSeq = in.readInt64();
    seat.decisionId = in.readInt64();
    seat.hostSeat = in.readInt32();
    seat.inLobby = in.readBool();
    seat.lostAt = in.readInt64();
    seat.hasLeft = in.readBool();
    seat.used = in.readInt32();
    seat.released = in.readInt32();
    for (int left = in.readInt32(); left > 0; left--) {
      long at = in.readInt64();
      if (at > seat.seq) {
        seat.promised.put(at, in.readBytes());
      } else {
        seat.hashes.add(in.readBytes());
      }
    }
    while (!in.isAtEnd()) {
      var id = in.readString();
      var action = in.readString();
      var signed = in.readBytes();
      var what = List.of(action, SeatSecrets.hex(Signed.parseFrom(signed).getCommand()));
      seat.sent.put(id, new Seat.Sent(what, signed, in.readInt32(), false));
    }
    return seat;
  }
}
