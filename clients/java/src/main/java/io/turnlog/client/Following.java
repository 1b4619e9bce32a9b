package io.turnlog.client;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.turnlog.v1.GetPublicKeysRequest;
import io.turnlog.v1.GetReceiptRequest;
import io.turnlog.v1.ListEntriesRequest;
import io.turnlog.v1.Receipt;
import io.turnlog.v1.RevealLinkRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Follows the chain of headers for a device's seats, and does what falls due on the way. */
record Following(TurnlogClient client, Path root, ServerKeys serverKeys, Consumer<String> linkExposed) {
  /** Whether the token is an invitation's or another seat's, or its player has just left. */
  static boolean isShutOut(TurnlogException error) {
    return error.getCode() == Status.Code.PERMISSION_DENIED || error.getCode() == Status.Code.UNAUTHENTICATED;
  }

  void keep(SeatFolder folder, Receipt receipt) {
    var matchId = folder.path().getParent().getFileName().toString();
    serverKeys.check(receipt, matchId, () -> client.getPublicKeys(GetPublicKeysRequest.getDefaultInstance()).getKeysList());
    folder.keep(receipt);
  }

  /** It asks for the seat's own head again, so that a history which has lost it cannot pass. */
  Seat catchUp(SeatFolder folder) {
    while (true) {
      var known = folder.read();
      long after = Math.max(known.seq - 1, 0);
      var request = ListEntriesRequest.newBuilder().setMatchId(known.secrets.matchId());
      var page = client.listEntries(request.setAfterSeq(after).setPageSize(1000).build());
      var now =
          folder.change(
              seat -> {
                page.getEntriesList().forEach(listed -> seat.follow(listed.getEntry().getHeader()));
                return seat;
              });
      if (page.getNextPageToken().isEmpty() || now.seq <= known.seq) {
        if (Math.min(after + page.getEntriesCount(), now.seq) < known.furthest()) {
          throw now.broken("The server no longer has entry " + known.furthest());
        }
        return now;
      }
    }
  }

  /** Follows a match as far as a receipt, by the headers that came with it if they reach. */
  void look(String matchId, Receipt receipt, List<ByteString> headers) {
    if (receipt.getSeq() == 0) {
      return;
    }
    for (var folder : SeatFolder.of(root, matchId)) {
      var known =
          folder.change(
              seat -> {
                if (!seat.isHandedOver) {
                  seat.expect(receipt.getSeq(), receipt.getHash());
                  if (receipt.getSeq() - headers.size() <= seat.seq) {
                    headers.forEach(seat::follow);
                  }
                }
                return seat;
              });
      if (known.isHandedOver) {
        continue;
      }
      try {
        known = receipt.getSeq() > known.seq ? catchUp(folder) : known;
        var reveal = known.inLobby ? folder.change(Following::revealIfDue) : null;
        if (reveal != null) {
          keep(folder, client.revealLink(reveal).getReceipt());
        }
        if (known.isOver && known.receiptSeq < known.seq) {
          var ending = GetReceiptRequest.newBuilder().setMatchId(matchId).setSeq(known.seq);
          keep(folder, client.getReceipt(ending.build()).getReceipt());
        }
      } catch (TurnlogException error) {
        // A rule refuses a first link if the start has just been given up.
        if (!isShutOut(error) && error.getRule().isEmpty()) {
          throw error;
        }
      }
      if (known.unrecorded.stream().anyMatch(answer -> !answer.isTold())) {
        tellOfUnrecorded(folder, "");
      }
    }
  }

  void tellOfUnrecorded(SeatFolder folder, String endedRequestId) {
    for (int left = folder.change(seat -> seat.newlyUnrecorded(endedRequestId)); left > 0; left--) {
      var seat = folder.read();
      linkExposed.accept(
          "A move that seat %s sent in match %s is not in the record up to entry %s. The server could see its dice. It is kept in %s."
              .formatted(seat.number, seat.secrets.matchId(), seat.seq, folder.path()));
    }
  }

  private static RevealLinkRequest revealIfDue(Seat seat) {
    if (seat.rosterSeq == 0 || seat.number <= 0 || !seat.inLobby || seat.used > 0) {
      return null;
    }
    var link = seat.release(1);
    return RevealLinkRequest.newBuilder()
        .setMatchId(seat.secrets.matchId())
        .setSeat(seat.number)
        .setRequestId("reveal-" + SeatSecrets.hex(seat.secrets.publicKey().substring(0, 8)))
        .setLink(link)
        .setSigned(seat.sign(seat.rosterSeq, seat.rosterHash, "reveal", ByteString.EMPTY, link))
        .build();
  }
}
