package io.turnlog.client;

import com.google.protobuf.ByteString;
import java.util.Scanner;

/** Answers each line of input with what the Java client's own code makes of it. */
class Vectors {
  public static void main(String[] args) {
    for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
      var v = lines.nextLine().split(",", -1);
      var secrets = new SeatSecrets(v[0], bytes(v[1]), bytes(v[2]), bytes(v[3]), number(v[4]));
      System.out.println(
          switch (v[5]) {
            case "link" -> SeatSecrets.hex(secrets.link(number(v[6])));
            case "sign" ->
                SeatSecrets.hex(
                    secrets
                        .sign(number(v[6]), number(v[7]), bytes(v[8]), v[9], bytes(v[10]))
                        .getSignature());
            default -> follow(new Seat(secrets, ""), v[6].split(" "));
          });
    }
  }

  static String follow(Seat seat, String[] headers) {
    seat.released = seat.secrets.links();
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
