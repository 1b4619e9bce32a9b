"""Signed moves and hash chains, by the protocol in docs/signed-play.md."""
