"""How a device follows a match's chain of headers, and what it does unasked on the way."""

import warnings
from collections.abc import Iterable
from contextlib import suppress

from turnlog.client.errors import Forbidden, LinkExposed, RuleRefused, Unauthenticated
from turnlog.client.signing.keystore import SeatFolder
from turnlog.client.signing.seat import Answer
from turnlog.client.signing.server_keys import ServerKeys
from turnlog.client.signing.steps import Steps
from turnlog.v1.audit_service_pb2 import GetReceiptRequest, ListEntriesRequest
from turnlog.v1.log_pb2 import Receipt, Signed
from turnlog.v1.match_service_pb2 import RevealLinkRequest


class Follower:
    def __init__(self, server_keys: ServerKeys) -> None:
        self._server_keys = server_keys

    def keep(self, folder: SeatFolder, receipt: Receipt) -> Steps[None]:
        yield from self._server_keys.check(receipt, folder.path.parent.name)
        folder.keep(receipt)

    def look(
        self, folder: SeatFolder, receipt: Receipt, headers: Iterable[bytes] = ()
    ) -> Steps[None]:
        """Follow the chain up to a receipt, by the `headers` that came with it if they reach."""
        if not receipt.seq:
            return
        headers = list(headers)
        with folder.changing() as seat:
            seat.expect(receipt.seq, receipt.hash)
            for header in headers if receipt.seq - len(headers) <= seat.seq else ():
                seat.follow(header)
        # The token may be an invitation's or another seat's, or its player may just have left.
        with suppress(Forbidden, Unauthenticated):
            if receipt.seq > seat.seq:
                yield from catch_up(folder)
                seat = folder.read()
            if seat.roster and seat.number and seat.in_lobby and not seat.used:
                yield from self._reveal(folder)
            if seat.is_over and seat.receipt_seq < seat.seq:
                ending = yield GetReceiptRequest(match_id=seat.match_id, seq=seat.seq)
                yield from self.keep(folder, ending.receipt)
        if any(not answer.is_told for answer in seat.unrecorded):
            tell_of_unrecorded(folder)

    def _reveal(self, folder: SeatFolder) -> Steps[None]:
        with folder.changing() as seat:
            if not seat.number:
                return
            link = seat.release(1)
            request = RevealLinkRequest(
                match_id=seat.match_id,
                seat=seat.number,
                request_id=f"reveal-{seat.public_key.hex()[:16]}",
                link=link,
                signed=seat.sign("reveal", named=seat.roster, link=link),
            )
        with suppress(RuleRefused):  # The start has just been given up.
            yield from self.keep(folder, (yield request).receipt)


def catch_up(folder: SeatFolder) -> Steps[None]:
    """It asks for its own head again, so that a history which has lost it cannot pass."""
    while True:
        known = folder.read()
        after = max(known.seq - 1, 0)
        page = yield ListEntriesRequest(match_id=known.match_id, after_seq=after, page_size=1000)
        with folder.changing() as seat:
            for listed in page.entries:
                seat.follow(listed.entry.header)
        reached = after + len(page.entries)
        if page.next_page_token and reached > known.seq:
            continue
        if reached < (promised := max([known.seq, *map(int, known.promised)])):
            raise seat.broken(f"The server no longer has entry {promised}")
        return


def _is_of(answer: Answer, call: Signed | None) -> bool:
    """The call may have gone on to sign the same move without its link."""
    signed = Signed.FromString(bytes.fromhex(answer.signed))
    return call is not None and (signed.seq, signed.command) == (call.seq, call.command)


def tell_of_unrecorded(folder: SeatFolder, just_sent: Signed | None = None) -> None:
    """Once for each answer: when its call has ended, or else when its decision has closed."""
    with folder.changing() as seat:
        lost = [
            answer
            for answer in seat.unrecorded
            if not answer.is_told
            and (_is_of(answer, just_sent) or answer.decision_id != seat.decision_id)
        ]
        for answer in lost:
            answer.is_told = True
    for _ in lost:
        message = (
            f"A move that seat {seat.number} sent in match {seat.match_id} is not in the record up "
            f"to entry {seat.seq}. The server could see its dice. It is kept in {folder.path}."
        )
        warnings.warn(LinkExposed(message), stacklevel=1)
