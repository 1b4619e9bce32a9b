"""ListEntries, ExportRecord, VerifyMatch and ListRefusals."""

from collections.abc import AsyncIterator

from eventsourcing.persistence import PersistenceError

from turnlog.audit.records.record import Inclusion, RecordWriter, record_version
from turnlog.engine import require
from turnlog.engine.words import ENGLISH, Language
from turnlog.failures import Failure
from turnlog.match.model.erasable import TextKind
from turnlog.match.model.state import MatchState
from turnlog.match.sight import REFEREE
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.history import reads, stored_record
from turnlog.server.rpc.common.paging import (
    PAGE_BYTES,
    fitting,
    make_token,
    page_size,
    read_token,
)
from turnlog.server.rpc.common.summaries import readable
from turnlog.server.rpc.servicer import Servicer, rpc
from turnlog.server.rpc.statuses import accepted_language
from turnlog.v1 import audit_service_pb2 as pb
from turnlog.v1.admin_service_pb2 import ROLE_AUDITOR, ROLE_SUPPORT

SHORT_LISTING, SHORT_EXPORT, SHORT_VERDICT = 100, 50, 10
"""How many entries each of these reads gets through in a few milliseconds."""


def reader_for(caller: Caller, head: MatchState, seat: int = 0, referee: bool = False) -> int:
    """Whose eyes the log is read with. Once the match is over, everyone has the referee's."""
    viewer = access.viewer_for(caller, head, seat, referee)
    return REFEREE if head.is_over else viewer


def callers_language() -> Language:
    find = accepted_language.get()
    return find() if find else ENGLISH


class RecordServicer(Servicer):
    @rpc("ListEntries", access.ANYONE)
    async def list_entries(
        self, caller: Caller, request: pb.ListEntriesRequest
    ) -> pb.ListEntriesResponse:
        head = await self.visible_head(caller, request.match_id)
        viewer, scope = (
            reader_for(caller, head, request.seat, request.referee),
            head.match_id.encode(),
        )
        after = (
            read_token(scope, request.page_token)[0] if request.page_token else request.after_seq
        )
        require(after >= 0, "after_seq", "must not be negative")
        count = max(0, min(page_size(request.page_size), head.seq - after))
        page = (head.match_id, after, count, viewer, PAGE_BYTES)
        response = pb.ListEntriesResponse.FromString(
            await self.history.read(caller, count <= SHORT_LISTING, reads.listed_entries, *page)
        )
        if response.entries and (last := response.entries[-1].header.seq) < head.seq:
            response.next_page_token = make_token(scope, last)
        return response

    @rpc("ExportRecord", access.ANYONE)
    async def export_record(
        self, caller: Caller, request: pb.ExportRecordRequest
    ) -> AsyncIterator[pb.ExportRecordResponse]:
        head = await self.visible_head(caller, request.match_id)
        export = await self._export(caller, head, request)
        writer, after = RecordWriter(head.first, export.viewer), 0
        is_short = head.seq <= SHORT_EXPORT
        version = record_version(head.config.settings, head.signing is not None)
        yield pb.ExportRecordResponse(data=writer.first_line(version))
        while after < head.seq:
            page = await self.history.read(caller, is_short, reads.record_page, export, after)
            if not page.lines:
                break
            writer.sights.hashes += page.sight_hashes
            after, data = page.last_seq, page.lines
            for start in range(0, len(data), PAGE_BYTES):
                yield pb.ExportRecordResponse(data=data[start : start + PAGE_BYTES])
        inclusion, signer = await self._proof(caller, head), self.node.signer.key
        witnessed = await self._witnessed(head, inclusion.leaf_index) if inclusion else []
        successions = await self.threads.quick(self.store.identity.successions)
        now = self.referee.uptime.now()
        last_line = writer.last_line(head.entry, signer, now, inclusion, witnessed, successions)
        yield pb.ExportRecordResponse(data=last_line)

    @rpc("VerifyMatch", access.ANYONE)
    async def verify_match(
        self, caller: Caller, request: pb.VerifyMatchRequest
    ) -> pb.VerifyMatchResponse:
        head = await self.visible_head(caller, request.match_id)
        all_of_it = pb.ExportRecordRequest(
            referee=caller.role in (ROLE_AUDITOR, ROLE_SUPPORT),
            with_labels=caller.role in access.STAFF,
        )
        record = await self.whole_record(caller, head, all_of_it)
        is_short = head.seq <= SHORT_VERDICT
        verdict = await self.history.read_whole(
            caller, is_short, stored_record.verdict, *record, callers_language()
        )
        return pb.VerifyMatchResponse.FromString(verdict)

    @rpc("ListRefusals", access.AUDITORS)
    async def list_refusals(
        self, caller: Caller, request: pb.ListRefusalsRequest
    ) -> pb.ListRefusalsResponse:
        match_id = (await self.visible_head(caller, request.match_id)).match_id
        size, scope = page_size(request.page_size), f"refusals {match_id}".encode()
        after = read_token(scope, request.page_token)[0] if request.page_token else 0
        await self.node.follower.catch_up()
        found = await self.threads.slow(self.store.refusals.of, match_id, after, size + 1)
        page = fitting(list(found.values())[:size])
        more = len(found) > len(page)
        return pb.ListRefusalsResponse(
            refusals=page,
            next_page_token=make_token(scope, list(found)[len(page) - 1]) if more else "",
        )

    async def whole_record(
        self, caller: Caller, head: MatchState, request: pb.ExportRecordRequest
    ) -> tuple[reads.Export, stored_record.Ending]:
        """All that a worker needs to write the record by itself."""
        export = await self._export(caller, head, request)
        inclusion, key = await self._proof(caller, head), self.node.signer.key.private_bytes()
        now = self.referee.uptime.now()
        return export, stored_record.Ending(head.entry.header_bytes, key, now, inclusion)

    async def _export(
        self, caller: Caller, head: MatchState, request: pb.ExportRecordRequest
    ) -> reads.Export:
        viewer = reader_for(caller, head, request.seat, request.referee)
        if request.with_labels and caller.role not in access.STAFF:
            raise access.forbidden("Labels are for services and auditors.")
        texts = await self.threads.quick(self.store.texts.of, head.match_id)
        wanted = [
            text
            for text in readable(texts, caller, head.seq)
            if (request.with_labels if text.kind is TextKind.LABEL else not request.anonymous)
        ]
        return reads.Export(head.match_id, head.seq, viewer, wanted)

    async def _witnessed(self, head: MatchState, index: int) -> list[Inclusion]:
        await self.node.witnesses.wait_for(index + 1)
        try:
            return await self.threads.slow(self.node.signer.witnessed_inclusions, head.entry, index)
        except PersistenceError:
            return []

    async def _proof(self, caller: Caller, head: MatchState) -> Inclusion | None:
        """An entry that was altered is in no tree, and on a full disk no checkpoint can be kept.
        The record is still wanted, as evidence."""
        if caller.delay:
            return None
        try:
            await self.node.follower.catch_up()
            return await self.threads.slow(self.node.signer.inclusion_now, head.entry)
        except (Failure, PersistenceError):
            return None
