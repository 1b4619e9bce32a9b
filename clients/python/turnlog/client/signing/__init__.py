"""Signed moves and hash chains, by the protocol in docs/guides/signed-play.md."""
