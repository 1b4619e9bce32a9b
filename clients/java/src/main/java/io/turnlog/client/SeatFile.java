package io.turnlog.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.turnlog.v1.Signed;
import java.io.IOException;

/** A seat as it is stored: a label, its values in a fixed order, and the SHA-256 of all that. */
final class SeatFile {
  private static final String LABEL = "turnlog seat v1";

  private SeatFile() {}

  static ByteString encode(Seat seat) throws IOException {
    var bytes = ByteString.newOutput();
    var out = CodedOutputStream.newInstance(bytes);
    out.writeStringNoTag(LABEL);
    out.writeStringNoTag(seat.secrets.matchId());
    out.writeBytesNoTag(seat.secrets.privateKey());
    out.writeBytesNoTag(seat.secrets.publicKey());
    out.writeBytesNoTag(seat.secrets.lastLink());
    out.writeInt32NoTag(seat.secrets.links());
    out.writeStringNoTag(seat.requestId);
    out.writeInt32NoTag(seat.number);
    out.writeInt64NoTag(seat.enrolledAt);
    out.writeInt64NoTag(seat.rosterSeq);
    out.writeBytesNoTag(seat.rosterHash);
    out.writeInt64NoTag(seat.seq);
    out.writeInt64NoTag(seat.receiptSeq);
    out.writeInt64NoTag(seat.decisionId);
    out.writeInt32NoTag(seat.hostSeat);
    out.writeBoolNoTag(seat.inLobby);
    out.writeInt64NoTag(seat.lostAt);
    out.writeBoolNoTag(seat.hasLeft);
    out.writeInt32NoTag(seat.used);
    out.writeInt32NoTag(seat.released);
    out.writeInt32NoTag(seat.hashes.size());
    for (var hash : seat.hashes.entrySet()) {
      out.writeInt64NoTag(hash.getKey());
      out.writeBytesNoTag(hash.getValue());
    }
    for (var sent : seat.sent) {
      out.writeStringNoTag(sent.requestId());
      out.writeStringNoTag(sent.action());
      out.writeBytesNoTag(sent.signed().toByteString());
      out.writeInt32NoTag(sent.link());
    }
    out.flush();
    return bytes.toByteString().concat(SeatSecrets.sha256(bytes.toByteString()));
  }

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
      seat.hashes.put(in.readInt64(), in.readBytes());
    }
    while (!in.isAtEnd()) {
      seat.sent.add(
          new Seat.Sent(
              in.readString(), in.readString(), Signed.parseFrom(in.readBytes()), in.readInt32()));
    }
    return seat;
  }
}
