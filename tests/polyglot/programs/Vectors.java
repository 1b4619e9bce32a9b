package io.turnlog.client;

import com.google.protobuf.ByteString;
import io.turnlog.v1.PublicKey;
import io.turnlog.v1.Receipt;
import java.util.List;
import java.util.Scanner;

/** Answers each line of input with what the Java client's own code makes of it. */
class Vectors {
  public static void main(String[] args) throws Exception {
    for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
      var v = lines.nextLine().split(",", -1);
      var seat = new Seat(SeatSecrets.of(v[0], bytes(v[1]), bytes(v[2]), number(v[3])), "");
      seat.protocol = number(v[4]);
      seat.released = seat.secrets.links();
      System.out.println(
          switch (v[5]) {
            case "link" -> SeatSecrets.hex(seat.secrets.link(number(v[6])));
            case "sign" -> sign(seat, v);
            case "receipt" -> check(v[0], bytes(v[6]), Receipt.parseFrom(bytes(v[7])), bytes(v[8]));
            case "take over" -> follow(SeatJson.seatIn(v[7]), v[6].split(" "));
            default -> follow(seat, v[6].split(" "));
          });
    }
  }

  static String sign(Seat seat, String[] v) {
    seat.number = number(v[6]);
    return SeatSecrets.hex(seat.sign(number(v[7]), bytes(v[8]), v[9], bytes(v[10]), bytes(v[11])).getSignature());
  }

  static String check(String matchId, ByteString given, Receipt receipt, ByteString succession) {
    var offered = List.of(PublicKey.newBuilder().setSuccession(succession).build());
    try {
      new ServerKeys(null, List.of(given)).check(receipt, matchId, () -> offered);
      return "kept";
    } catch (BrokenHistoryException broken) {
      return "broken";
    }
  }

  static String follow(Seat seat, String[] headers) {
    for (var header : headers) {
      seat.follow(bytes(header));
    }
    return seat.number + " " + seat.used;
  }

  static ByteString bytes(String hex) {
    return ByteString.fromHex(hex);
  }

  static int number(String digits) {
    return Integer.parseInt(digits);
  }
}
