"""A seat's hash chain, and the draws that its links go into."""

from collections.abc import Sequence

from turnlog.engine.chance import Source, draw, hash_of_parts
from turnlog.match.signed.signing import latest_links, links_after
from turnlog.storage.v1.storage_pb2 import Signing
from turnlog.v1.log_pb2 import Header

MAX_LINKS = 1_000_000


def link_before(match_id: str, public_key: bytes, link: bytes) -> bytes:
    """The key binds a chain to its seat, whose number may still change."""
    return hash_of_parts(b"turnlog link v1", match_id.encode(), public_key, link)


def draws_with_link(
    key: bytes, signing: Signing, last: Header, seat: int, link: bytes, named_seq: int, first: int
) -> Source:
    """For the entry after `last`. Its draws are numbered from 0, not from the match's `first`,
    and take the other links from an earlier entry, so nothing put in between can change them."""

    def source(n: int, sides: int) -> int:
        if signing.has_marks:
            links = list(signing.seats[seat - 1].due_links)
        else:
            opened = next((d.decision_id for d in last.awaited if d.seat == seat), named_seq)
            links = links_after(signing, opened)
        links[seat - 1] = link
        return draw(hash_of_parts(b"turnlog linked dice v1", key, *links), n - first, sides)

    return source


def draws_without_link(key: bytes, signing: Signing, dropped: Sequence[int]) -> Source:
    """`dropped` are the seats that this very entry drops, if it is the start."""

    def source(n: int, sides: int) -> int:
        links = latest_links(signing)
        if dropped:
            links = [link for seat, link in enumerate(links, start=1) if seat not in dropped]
        return draw(hash_of_parts(b"turnlog unlinked dice v1", key, *links), n, sides)

    return source
