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
  private static final String STATE = "seat.json";
  private static final String OLDER_STATE = "state.bin";
  private static final String LOCK = "lock";
  private static final String MATCH_ID = "[0-9a-f-]{36}";

  /** Chosen by key id, so that clients which spell one folder's path differently agree. */
  private static final Object[] LOCKS = Stream.generate(Object::new).limit(256).toArray();

  interface Storage<T> {
    T run() throws IOException;
  }

  /** The seats that a device has in a match. */
  static List<SeatFolder> of(Path root, String matchId) {
    if (!matchId.matches(MATCH_ID) || Files.notExists(root.resolve(matchId))) {
      return List.of();
    }
    try (var found = stored(() -> Files.list(root.resolve(matchId)))) {
      return found.sorted().map(SeatFolder::new).filter(each -> each.has(STATE) || each.has(OLDER_STATE)).toList();
    }
  }

  static SeatFolder add(Path root, Seat seat) {
    if (!seat.secrets.matchId().matches(MATCH_ID)) {
      throw new IllegalArgumentException("The request does not hold the id of a match.");
    }
    var folder = new SeatFolder(root.resolve(seat.secrets.matchId()).resolve(seat.secrets.keyId()));
    folder.put(STATE, SeatJson.encode(seat));
    return stored(
        () -> {
          folder.sync(folder.path.getParent());
          folder.sync(root);
          return folder;
        });
  }

  /** Writes a file, and makes the folder if need be. */
  void put(String name, ByteString content) {
    stored(() -> Files.createDirectories(path, forOwner("rwx------")));
    locked(() -> replace(name, content));
  }

  Seat read() {
    return change(seat -> seat);
  }

  /** Stores what the function changes before it returns, or nothing if the function throws. */
  <T> T change(Function<Seat, T> change) {
    return locked(
        () -> {
          boolean isOlder = !has(STATE);
          var file = path.resolve(isOlder ? OLDER_STATE : STATE);
          var content = ByteString.copyFrom(Files.readAllBytes(file));
          var seat = isOlder ? OlderSeatFile.decode(content) : SeatJson.decode(content);
          if (seat == null) {
            throw new IOException(file + " is damaged. Remove its folder, and ask for a new key.");
          }
          var before = SeatJson.encode(seat);
          var result = change.apply(seat);
          var after = SeatJson.encode(seat);
          if (isOlder || !after.equals(before)) {
            replace(STATE, after);
            Files.deleteIfExists(path.resolve(OLDER_STATE));
          }
          return result;
        });
  }

  private boolean has(String name) {
    return Files.exists(path.resolve(name));
  }

  private <T> T locked(Storage<T> step) {
    // A lock on a file is the whole process's, so its threads take turns first.
    synchronized (LOCKS[path.getFileName().toString().hashCode() & 0xff]) {
      var options = Set.of(CREATE, WRITE);
      try (var lock = FileChannel.open(path.resolve(LOCK), options, forOwner("rw-------"))) {
        lock.lock();
        return step.run();
      } catch (IOException error) {
        throw new UncheckedIOException(error.getMessage(), error);
      }
    }
  }

  /** Keeps the first signed receipt and the latest, in the form that the verifiers take. */
  void keep(Receipt receipt) {
    change(
        seat -> {
          try {
            seat.expect(receipt.getSeq(), receipt.getHash());
          } catch (BrokenHistoryException broken) {
            write("conflicting-receipt.json", receipt);
            throw broken;
          }
          if (!has("first-receipt.json")) {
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

  /** No value needs escaping, since {@link ServerKeys#check} has checked both ids. */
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
                ServerKeys.millisOf(receipt),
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

  static <T> T stored(Storage<T> step) {
    try {
      return step.run();
    } catch (IOException error) {
      throw new UncheckedIOException(error.getMessage(), error);
    }
  }
}
