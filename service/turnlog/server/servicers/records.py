"""ListEntries, ExportRecord, VerifyMatch and ListRefusals."""

from collections.abc import AsyncIterator, Iterator

from turnlog.audit.reading import read_record
from turnlog.audit.record import Inclusion, RecordWriter
from turnlog.audit.signing import keys_by_id
from turnlog.audit.verify import verify
from turnlog.engine import require
from turnlog.match.model.entry import Entry
from turnlog.match.model.erasable import Text
from turnlog.match.model.state import MatchState
from turnlog.match.views import REFEREE, visible_events
from turnlog.referee.failure import Failure
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.servicer import Servicer, rpc
from turnlog.server.servicers.paging import make_token, page_size, read_token
from turnlog.server.servicers.summaries import readable
from turnlog.v1 import audit_service_pb2 as pb
from turnlog.v1.admin_service_pb2 import ROLE_AUDITOR
from turnlog.v1.log_pb2 import Entry as EntryBytes

PAGE = 200
PAGE_BYTES = 2 * 1024 * 1024
"""Keeps a page within the 4 MiB that gRPC clients accept by default."""


def _reader(caller: Caller, head: MatchState, seat: int = 0, referee: bool = False) -> int:
    """Whose eyes the log is read with. Once the match is over, everyone has the referee's."""
    referee = referee or (caller.role == ROLE_AUDITOR and not seat)
    viewer = access.viewer_for(caller, head, seat, referee)
    return REFEREE if head.is_over else viewer


class RecordServicer(Servicer):
    @rpc("ListEntries", access.ANYONE)
    async def list_entries(
        self, caller: Caller, request: pb.ListEntriesRequest
    ) -> pb.ListEntriesResponse:
        head = await access.visible_head(self.referee, caller, request.match_id)
        viewer, scope = _reader(caller, head, request.seat, request.referee), head.match_id.encode()
        after = (
            read_token(scope, request.page_token)[0] if request.page_token else request.after_seq
        )
        require(after >= 0, "after_seq", "must not be negative")
        count = max(0, min(page_size(request.page_size), head.seq - after))
        response, size = pb.ListEntriesResponse(), 0
        for entry in await self.threads.slow(self.store.log.entries, head.match_id, after, count):
            listed = response.entries.add(
                entry=entry.to_message()
                if viewer == REFEREE
                else EntryBytes(header=entry.header_bytes),
                hash=entry.hash,
                header=entry.header,
                events=visible_events(head.config.game, entry.body.events, viewer),
            )
            after, size = entry.seq, size + listed.ByteSize()
            if size > PAGE_BYTES:
                break
        if response.entries and after < head.seq:
            response.next_page_token = make_token(scope, after)
        return response

    @rpc("ExportRecord", access.ANYONE)
    async def export_record(
        self, caller: Caller, request: pb.ExportRecordRequest
    ) -> AsyncIterator[pb.ExportRecordResponse]:
        head = await access.visible_head(self.referee, caller, request.match_id)
        viewer = _reader(caller, head, request.seat, request.referee)
        chunks = await self._record(caller, head, viewer, anonymous=request.anonymous)
        while chunk := await self.threads.slow(lambda: next(chunks, b"")):
            for start in range(0, len(chunk), PAGE_BYTES):
                yield pb.ExportRecordResponse(data=chunk[start : start + PAGE_BYTES])

    @rpc("VerifyMatch", access.ANYONE)
    async def verify_match(
        self, caller: Caller, request: pb.VerifyMatchRequest
    ) -> pb.VerifyMatchResponse:
        head = await access.visible_head(self.referee, caller, request.match_id)
        chunks = await self._record(caller, head, _reader(caller, head), anonymous=False)

        def check() -> pb.VerifyMatchResponse:
            keys = keys_by_id(key.public_key for key in self.store.identity.signing_keys())
            record = read_record(b"".join(chunks))
            return pb.VerifyMatchResponse(verdict=verify(record, self.store.games, keys))

        return await self.threads.slow(check)

    @rpc("ListRefusals", access.AUDITORS)
    async def list_refusals(
        self, caller: Caller, request: pb.ListRefusalsRequest
    ) -> pb.ListRefusalsResponse:
        match_id = (await access.visible_head(self.referee, caller, request.match_id)).match_id
        size, scope = page_size(request.page_size), f"refusals {match_id}".encode()
        after = read_token(scope, request.page_token)[0] if request.page_token else 0
        await self.node.follower.catch_up()
        head = self.referee.heartbeat.now()
        found = await self.threads.slow(self.store.refusals.of, match_id, head, after, size + 1)
        page = list(found)[:size]
        return pb.ListRefusalsResponse(
            refusals=[found[number] for number in page],
            next_page_token=make_token(scope, page[-1]) if len(found) > size else "",
        )

    async def _record(
        self, caller: Caller, head: MatchState, viewer: int, *, anonymous: bool
    ) -> Iterator[bytes]:
        """The record up to `head`, as an iterator that blocks."""
        texts: list[Text] = []
        if not anonymous:
            texts = await self.threads.quick(self.store.texts.of, head.match_id)
        await self.node.follower.catch_up()
        writer = RecordWriter(head.first, viewer, readable(texts, caller, head.seq))
        return self._lines(writer, head, viewer, with_proof=not caller.delay)

    def _lines(
        self, writer: RecordWriter, head: MatchState, viewer: int, *, with_proof: bool
    ) -> Iterator[bytes]:
        yield writer.first_line()
        match_state = None
        for after in range(0, head.seq, PAGE):
            lines = []
            for entry in self.store.log.entries(head.match_id, after, min(PAGE, head.seq - after)):
                if viewer == REFEREE:
                    lines.append(writer.open_line(entry))
                else:
                    match_state = (
                        match_state.after(entry)
                        if match_state
                        else MatchState.opening(self.store.games, entry)
                    )
                    lines.append(writer.sealed_line(match_state))
            if lines:
                yield b"".join(lines)
        inclusion = self._proof(head.entry) if with_proof else None
        yield writer.last_line(
            head.entry, self.node.signer.signer, self.referee.heartbeat.now(), inclusion
        )

    def _proof(self, entry: Entry) -> Inclusion | None:
        """An entry that was altered is in no tree. Its record is still wanted, as evidence."""
        try:
            return self.node.signer.inclusion_now(entry)
        except Failure:
            return None
