package io.turnlog.client;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.turnlog.v1.ListEntriesRequest;
import io.turnlog.v1.Receipt;
import io.turnlog.v1.RevealLinkRequest;
import java.nio.file.Path;

/** Follows the chain of headers for a device's seats, and reveals their first links. */
record Following(TurnlogClient client, Path root) {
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

  /** Follows a match as far as a receipt, and reveals each first link that is due. */
  void look(String matchId, Receipt receipt, ByteString headerBytes) {
    if (receipt.getSeq() == 0) {
      return;
    }
    for (var folder : SeatFolder.of(root, matchId)) {
      boolean isBehind =
          folder.change(
              seat -> {
                seat.expect(receipt.getSeq(), receipt.getHash());
                if (!headerBytes.isEmpty() && receipt.getSeq() == seat.seq + 1) {
                  seat.follow(headerBytes);
                }
                return receipt.getSeq() > seat.seq;
              });
      try {
        if (isBehind) {
          catchUp(folder);
        }
        var reveal = folder.change(Following::revealIfDue);
        if (reveal != null) {
          folder.keep(client.revealLink(reveal).getReceipt());
        }
      } catch (TurnlogException error) {
        // The token may be an invitation's or another seat's, or the lobby may just have closed.
        if (error.getCode() != Status.Code.PERMISSION_DENIED && error.getRule().isEmpty()) {
          throw error;
        }
      }
    }
  }

  private static RevealLinkRequest revealIfDue(Seat seat) {
    if (seat.rosterSeq == 0 || seat.number <= 0 || !seat.inLobby || seat.used > 0) {
      return null;
    }
    return RevealLinkRequest.newBuilder()
        .setMatchId(seat.secrets.matchId())
        .setSeat(seat.number)
        .setRequestId("reveal-" + seat.secrets.keyId())
        .setLink(seat.release(1))
        .setSigned(
            seat.secrets.sign(
                seat.number, seat.rosterSeq, seat.rosterHash, "reveal", ByteString.EMPTY))
        .build();
  }
}
