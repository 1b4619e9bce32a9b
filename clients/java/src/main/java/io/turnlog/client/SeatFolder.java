package io.turnlog.client;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.protobuf.ByteString;
import io.turnlog.v1.Receipt;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** One seat's files, in {@code <root>/<match id>/<key id>}. Threads and processes may share it. */
record SeatFolder(Path path) {
  private static final String STATE = "state.bin";
  private static final String LOCK = "lock";
  private static final String MATCH_ID = "[0-9a-f-]{36}";

  /** Chosen by key id, so that clients which spell one folder's path differently agree. */
  private static final Object[] LOCKS = Stream.generate(Object::new).limit(256).toArray();

  private interface Storage<T> {
    T run() throws IOException;
  }

  /** The seats that a device has in a match. */
  static List<SeatFolder> of(Path root, String matchId) {
    if (!matchId.matches(MATCH_ID) || Files.notExists(root.resolve(matchId))) {
      return List.of();
    }
    try (var found = stored(() -> Files.list(root.resolve(matchId)))) {
      return found.filter(each -> Files.exists(each.resolve(STATE))).map(SeatFolder::new).toList();
    }
  }

  static SeatFolder add(Path root, Seat seat) {
    if (!seat.secrets.matchId().matches(MATCH_ID)) {
      throw new IllegalArgumentException("The request does not hold the id of a match.");
    }
    var folder = new SeatFolder(root.resolve(seat.secrets.matchId()).resolve(seat.secrets.keyId()));
    return stored(
        () -> {
          Files.createDirectories(folder.path, folder.forOwner("rwx------"));
          folder.replace(STATE, SeatFile.encode(seat));
          folder.sync(folder.path.getParent());
          folder.sync(root);
          return folder;
        });
  }

  Seat read() {
    return change(seat -> seat);
  }

  /** Stores what the function changes before it returns, or nothing if the function throws. */
  <T> T change(Function<Seat, T> change) {
    // A lock on a file is the whole process's, so its threads take turns first.
    synchronized (LOCKS[path.getFileName().toString().hashCode() & 0xff]) {
      var options = Set.of(CREATE, WRITE);
      try (var lock = FileChannel.open(path.resolve(LOCK), options, forOwner("rw-------"))) {
        lock.lock();
        var before = ByteString.copyFrom(Files.readAllBytes(path.resolve(STATE)));
        var seat = SeatFile.decode(before);
        if (seat == null) {
          throw new IOException(
              path.resolve(STATE) + " is damaged. Remove its folder, and ask for a new key.");
        }
        var result = change.apply(seat);
        var after = SeatFile.encode(seat);
        if (!after.equals(before)) {
          replace(STATE, after);
        }
        return result;
      } catch (IOException error) {
        throw new UncheckedIOException(error.getMessage(), error);
      }
    }
  }

  /** Keeps the first signed receipt and the latest, in the form that the verifiers take. */
  void keep(Receipt receipt) {
    change(
        seat -> {
          if (!receipt.getSignature().getKeyId().matches("[0-9a-f]{16}")
              || !receipt.getMatchId().equals(seat.secrets.matchId())) {
            throw seat.broken("The server gave no signed receipt for entry " + receipt.getSeq());
          }
          try {
            seat.expect(receipt.getSeq(), receipt.getHash());
          } catch (BrokenHistoryException broken) {
            write("conflicting-receipt.json", receipt);
            throw broken;
          }
          if (seat.receiptSeq == 0) {
            write("first-receipt.json", receipt);
          }
          if (receipt.getSeq() > seat.receiptSeq) {
            write("receipt.json", receipt);
            seat.receiptSeq = receipt.getSeq();
          }
          return seat;
        });
  }

  /** Only for a seat that the server refused, which has no receipts. */
  void remove() {
    for (var each : List.of(path.resolve(STATE), path.resolve(LOCK), path)) {
      stored(() -> Files.deleteIfExists(each));
    }
  }

  /** No value needs escaping, since {@link #keep} has checked both ids. */
  private void write(String name, Receipt receipt) {
    var signature = receipt.getSignature();
    var json =
        """
        {"match_id": "%s", "seq": %s, "hash": "%s", "time": %s, "key_id": "%s", "signature": "%s"}
        """
            .formatted(
                receipt.getMatchId(),
                receipt.getSeq(),
                SeatSecrets.hex(receipt.getHash()),
                signature.getTime().getSeconds() * 1000 + signature.getTime().getNanos() / 1000000,
                signature.getKeyId(),
                Base64.getEncoder().encodeToString(signature.getValue().toByteArray()));
    stored(() -> replace(name, ByteString.copyFromUtf8(json)));
  }

  /** Writes a file whole and durably, or leaves it as it was. */
  private Path replace(String name, ByteString content) throws IOException {
    var draft = path.resolve(name + ".new");
    Files.deleteIfExists(draft);
    Files.newByteChannel(draft, Set.of(CREATE_NEW, WRITE), forOwner("rw-------")).close();
    Files.write(draft, content.toByteArray(), WRITE, StandardOpenOption.SYNC);
    var file = Files.move(draft, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    sync(path);
    return file;
  }

  private void sync(Path folder) throws IOException {
    if (isPosix()) {
      try (var channel = FileChannel.open(folder)) {
        channel.force(true);
      }
    }
  }

  private FileAttribute<?>[] forOwner(String mode) {
    var permissions = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode));
    return isPosix() ? new FileAttribute<?>[] {permissions} : new FileAttribute<?>[0];
  }

  private boolean isPosix() {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  private static <T> T stored(Storage<T> step) {
    try {
      return step.run();
    } catch (IOException error) {
      throw new UncheckedIOException(error.getMessage(), error);
    }
  }
}
