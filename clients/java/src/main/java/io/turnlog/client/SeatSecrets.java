package io.turnlog.client;

import com.google.protobuf.ByteString;
import io.turnlog.v1.Enrolment;
import io.turnlog.v1.Signed;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.util.HexFormat;
import java.util.List;

/** A seat's key and hash chain, and the bytes that docs/reference/formats.md defines for them. */
record SeatSecrets(
    String matchId, ByteString privateKey, ByteString publicKey, ByteString lastLink, int links) {
  static final int LINKS = 10_000;
  static final int SIZE = 32;

  /** The version of signed play in which a device enrols. It still finishes matches of version 2. */
  static final int PROTOCOL = 3;

  private interface Cryptography<T> {
    T run() throws GeneralSecurityException;
  }

  static SeatSecrets generate(String matchId, int links) {
    var secrets = new byte[2 * SIZE];
    new SecureRandom().nextBytes(secrets);
    return of(matchId, ByteString.copyFrom(secrets, 0, SIZE), ByteString.copyFrom(secrets, SIZE, SIZE), links);
  }

  /** Java derives a public key only while it makes a pair, so the private key is given as the random bytes. */
  @SuppressWarnings("serial")
  static SeatSecrets of(String matchId, ByteString privateKey, ByteString lastLink, int links) {
    var chosen =
        new SecureRandom() {
          @Override
          public void nextBytes(byte[] bytes) {
            privateKey.copyTo(bytes, 0);
          }
        };
    var info =
        standard(
            () -> {
              var generator = KeyPairGenerator.getInstance("Ed25519");
              generator.initialize(NamedParameterSpec.ED25519, chosen);
              return generator.generateKeyPair().getPublic().getEncoded();
            });
    // A SubjectPublicKeyInfo ends with the key itself.
    var publicKey = ByteString.copyFrom(info, info.length - SIZE, SIZE);
    return new SeatSecrets(matchId, privateKey, publicKey, lastLink, links);
  }

  static ByteString lines(Object... values) {
    var text = new StringBuilder();
    for (var value : values) {
      text.append(value).append('\n');
    }
    return ByteString.copyFromUtf8(text.toString());
  }

  /** Names a key, or a server. */
  static String idOf(ByteString data) {
    return hex(sha256(data).substring(0, 8));
  }

  static ByteString sha256(ByteString data) {
    return ByteString.copyFrom(newDigest().digest(data.toByteArray()));
  }

  static String hex(ByteString data) {
    return HexFormat.of().formatHex(data.toByteArray());
  }

  String keyId() {
    return idOf(publicKey);
  }

  Enrolment enrolment(int protocol) {
    var enrolment = Enrolment.newBuilder().setPublicKey(publicKey).setProtocol(protocol == PROTOCOL ? protocol : 0);
    return enrolment.setCommitment(link(0)).setLinks(links).build();
  }

  /** Gives a link by its number. Number 0 is the commitment. */
  ByteString link(int number) {
    var framed = ByteString.EMPTY;
    var label = ByteString.copyFromUtf8("turnlog link v1");
    for (var part : List.of(label, ByteString.copyFromUtf8(matchId), publicKey, lastLink)) {
      var length = ByteBuffer.allocate(4).putInt(part.size()).array();
      framed = framed.concat(ByteString.copyFrom(length)).concat(part);
    }
    var text = framed.toByteArray();
    var digest = newDigest();
    for (int at = links; at > number; at--) {
      System.arraycopy(digest.digest(text), 0, text, text.length - SIZE, SIZE);
    }
    return ByteString.copyFrom(text, text.length - SIZE, SIZE);
  }

  Signed sign(int protocol, int seat, long seq, ByteString hash, String action, ByteString command, ByteString link) {
    var text =
        protocol == PROTOCOL
            ? lines("turnlog move v3", matchId, seat, seq, hex(hash), hex(link), action)
            : lines("turnlog move v1", matchId, seat, seq, hex(hash), action);
    var key = new EdECPrivateKeySpec(NamedParameterSpec.ED25519, privateKey.toByteArray());
    var signature =
        standard(
            () -> {
              var signer = Signature.getInstance("Ed25519");
              signer.initSign(KeyFactory.getInstance("Ed25519").generatePrivate(key));
              signer.update(text.concat(command).toByteArray());
              return ByteString.copyFrom(signer.sign());
            });
    var signed = Signed.newBuilder().setSeq(seq).setHash(hash).setSignature(signature);
    return (command.isEmpty() ? signed : signed.setCommand(command)).build();
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "key " + keyId() + " of match " + matchId;
  }

  private static MessageDigest newDigest() {
    return standard(() -> MessageDigest.getInstance("SHA-256"));
  }

  private static <T> T standard(Cryptography<T> step) {
    try {
      return step.run();
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("This Java lacks Ed25519 or SHA-256.", missing);
    }
  }
}
