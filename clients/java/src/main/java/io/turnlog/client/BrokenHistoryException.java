package io.turnlog.client;

/** The server has contradicted what it showed before. Nothing is signed on top of that. */
public final class BrokenHistoryException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BrokenHistoryException(String what, String matchId) {
    super(what + ", in match " + matchId + ". Keep your receipts.");
  }
}
