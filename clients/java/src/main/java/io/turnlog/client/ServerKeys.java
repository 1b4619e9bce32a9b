package io.turnlog.client;

import com.google.gson.JsonParseException;
import com.google.protobuf.ByteString;
import io.turnlog.v1.PublicKey;
import io.turnlog.v1.Receipt;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The keys with which a server's receipts are checked: those given, or else those first seen. */
final class ServerKeys {
  private static final Pattern PEM =
      Pattern.compile("-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----");
  private static final ByteString ED25519_INFO = ByteString.fromHex("302a300506032b6570032100");

  private final Path pin; // Null if they were given.
  private List<ByteString> keys;

  ServerKeys(Path pin, List<ByteString> keys) {
    this.pin = pin;
    this.keys = keys;
  }

  static ServerKeys pinned(Path root, String server) {
    var name = SeatSecrets.idOf(ByteString.copyFromUtf8(server)) + ".json";
    return new ServerKeys(root.resolve("servers").resolve(name), List.of());
  }

  static ServerKeys given(Path file) {
    var text = ByteString.copyFrom(SeatFolder.stored(() -> Files.readAllBytes(file))).toStringUtf8();
    var keys =
        PEM.matcher(text)
            .results()
            .map(block -> ByteString.copyFrom(Base64.getMimeDecoder().decode(block.group(1))))
            .filter(info -> info.startsWith(ED25519_INFO))
            .map(info -> info.substring(ED25519_INFO.size()))
            .toList();
    if (keys.isEmpty()) {
      throw new IllegalArgumentException(file + " holds no Ed25519 public key. Give the server's public.key.");
    }
    return new ServerKeys(null, keys);
  }

  static long millisOf(Receipt receipt) {
    var time = receipt.getSignature().getTime();
    return time.getSeconds() * 1000 + time.getNanos() / 1_000_000;
  }

  /** Throws unless the receipt would prove something. It asks for keys only if it meets a new one. */
  synchronized void check(Receipt receipt, String matchId, Supplier<List<PublicKey>> offered) {
    var id = receipt.getSignature().getKeyId();
    if (!id.isEmpty() && find(id) == null) {
      learn(id, offered);
      if (find(id) == null) {
        var source = pin == null ? "the given server key" : "the key that is pinned in " + pin;
        throw new BrokenHistoryException("The server signs with a key that does not follow from " + source, matchId);
      }
    }
    var hash = SeatSecrets.hex(receipt.getHash());
    var text = SeatSecrets.lines("turnlog receipt v1", matchId, receipt.getSeq(), hash, millisOf(receipt), id);
    if (id.isEmpty()
        || !receipt.getMatchId().equals(matchId)
        || !isSigned(find(id), receipt.getSignature().getValue(), text)) {
      var what = "The server's receipt for entry " + receipt.getSeq() + " has no valid signature";
      throw new BrokenHistoryException(what, matchId);
    }
  }

  private ByteString find(String id) {
    return keys.stream().filter(key -> SeatSecrets.idOf(key).equals(id)).findFirst().orElse(null);
  }

  /** Trust passes from each key to the one that it has named as its successor. */
  private void learn(String id, Supplier<List<PublicKey>> ask) {
    keys = pin == null ? keys : readPin();
    if (find(id) != null) {
      return;
    }
    var offered = ask.get();
    keys = new ArrayList<>(keys.isEmpty() ? offered.stream().map(PublicKey::getValue).toList() : keys);
    for (var word : offered.stream().map(PublicKey::getSuccession).filter(each -> each.size() == 128).toList()) {
      var earlier = word.substring(0, 32);
      var later = word.substring(32, 64);
      var text = SeatSecrets.lines("turnlog succession v1", SeatSecrets.hex(earlier), SeatSecrets.hex(later));
      if (keys.contains(earlier) && !keys.contains(later) && isSigned(earlier, word.substring(64), text)) {
        keys.add(later);
      }
    }
    if (pin != null) {
      var content = ByteString.copyFromUtf8(SeatJson.GSON.toJson(keys));
      new SeatFolder(pin.getParent()).put(pin.getFileName().toString(), content);
    }
  }

  private List<ByteString> readPin() {
    if (Files.notExists(pin)) {
      return List.of();
    }
    try {
      return List.of(SeatJson.GSON.fromJson(SeatFolder.stored(() -> Files.readString(pin)), ByteString[].class));
    } catch (JsonParseException | NumberFormatException damaged) {
      throw new IllegalStateException(pin + " is damaged. Remove it.", damaged);
    }
  }

  private static boolean isSigned(ByteString key, ByteString signature, ByteString text) {
    try {
      var verifier = Signature.getInstance("Ed25519");
      var info = new X509EncodedKeySpec(ED25519_INFO.concat(key).toByteArray());
      verifier.initVerify(KeyFactory.getInstance("Ed25519").generatePublic(info));
      verifier.update(text.toByteArray());
      return signature.size() == 64 && verifier.verify(signature.toByteArray());
    } catch (GeneralSecurityException unsound) {
      return false;
    }
  }
}
