package io.turnlog.client;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import com.google.protobuf.ByteString;
import io.grpc.Status.Code;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** A seat in the forms that every language's client shares: seat.json, and the code for handing it over. */
final class SeatJson {
  private static final String PREFIX = "seat1.";
  private static final int MAX_LINKS = 1_000_000;

  static final Gson GSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .registerTypeHierarchyAdapter(
              ByteString.class,
              (JsonSerializer<ByteString>) (bytes, type, context) -> new JsonPrimitive(SeatSecrets.hex(bytes)))
          .registerTypeHierarchyAdapter(
              ByteString.class,
              (JsonDeserializer<ByteString>) (hex, type, context) -> ByteString.fromHex(hex.getAsString()))
          .create();

  private SeatJson() {}

  static ByteString encode(Seat seat) {
    var json = GSON.toJsonTree(seat).getAsJsonObject();
    addSecrets(json, seat.secrets);
    if (seat.rosterSeq > 0) {
      json.add("roster", GSON.toJsonTree(List.of(seat.rosterSeq, seat.rosterHash)));
    }
    return ByteString.copyFromUtf8(json + "\n");
  }

  /** Gives null for a file that is damaged. */
  static Seat decode(ByteString file) {
    try {
      var json = GSON.fromJson(file.toStringUtf8(), JsonObject.class);
      var seat = GSON.fromJson(json, Seat.class);
      seat.secrets = secretsIn(json);
      if (json.has("roster") && json.get("roster").isJsonArray()) {
        seat.rosterSeq = json.getAsJsonArray("roster").get(0).getAsLong();
        seat.rosterHash = ByteString.fromHex(json.getAsJsonArray("roster").get(1).getAsString());
      }
      return seat;
    } catch (RuntimeException damaged) {
      return null;
    }
  }

  static String codeFor(Seat seat) {
    var values = Map.of("protocol", seat.protocol, "released", seat.released, "seq", seat.seq, "hash", seat.head());
    var json = GSON.toJsonTree(values).getAsJsonObject();
    addSecrets(json, seat.secrets);
    json.add("unrecorded", GSON.toJsonTree(seat.unrecorded));
    json.getAsJsonArray("unrecorded").forEach(each -> each.getAsJsonObject().addProperty("after_seq", seat.seq));
    var text = json.toString().getBytes(StandardCharsets.UTF_8);
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(text);
  }

  /** It has yet to follow the match, which must lead to the old device's head. */
  static Seat seatIn(String code) {
    try {
      var whole = code.replaceAll("\\s", "");
      var text = Base64.getUrlDecoder().decode(whole.substring(whole.indexOf(PREFIX)).substring(PREFIX.length()));
      var json = GSON.fromJson(new String(text, StandardCharsets.UTF_8), JsonObject.class);
      var seat = new Seat(secretsIn(json), "");
      seat.protocol = json.get("protocol").getAsInt();
      seat.released = json.get("released").getAsInt();
      seat.promised.put(json.get("seq").getAsLong(), bytesIn(json, "hash"));
      seat.unrecorded.addAll(List.of(GSON.fromJson(json.get("unrecorded"), Seat.Answer[].class)));
      return seat;
    } catch (RuntimeException unreadable) {
      throw invalid("That is not a whole code from handOver. Copy all of it again.");
    }
  }

  static TurnlogException invalid(String message) {
    return TurnlogException.own(Code.INVALID_ARGUMENT, "INVALID_ARGUMENT", message, "field", "");
  }

  private static void addSecrets(JsonObject json, SeatSecrets secrets) {
    json.addProperty("match_id", secrets.matchId());
    json.addProperty("private_key", SeatSecrets.hex(secrets.privateKey()));
    json.addProperty("last_link", SeatSecrets.hex(secrets.lastLink()));
    json.addProperty("links", secrets.links());
  }

  private static SeatSecrets secretsIn(JsonObject json) {
    int links = json.get("links").getAsInt();
    if (links < 0 || links > MAX_LINKS) {
      throw new IllegalArgumentException("links");
    }
    var matchId = json.get("match_id").getAsString();
    return SeatSecrets.of(matchId, bytesIn(json, "private_key"), bytesIn(json, "last_link"), links);
  }

  private static ByteString bytesIn(JsonObject json, String name) {
    var bytes = ByteString.fromHex(json.get(name).getAsString());
    if (bytes.size() != SeatSecrets.SIZE) {
      throw new IllegalArgumentException(name);
    }
    return bytes;
  }
}
