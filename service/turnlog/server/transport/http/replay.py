"""The route /replay: it takes what ExportRecord takes, and streams that record's viewer page."""

from collections.abc import AsyncIterator

from turnlog.admission.limits import lane
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.history.replay_page import replay_page
from turnlog.server.methods import Method
from turnlog.server.node import Node
from turnlog.server.rpc.audit.records import RecordServicer, callers_language
from turnlog.server.rpc.dispatcher import Endpoint
from turnlog.v1 import audit_service_pb2 as pb

PATH = "/replay"
CHUNK_BYTES = 48 * 1024


class _ReplayServicer(RecordServicer):
    async def replay(
        self, caller: Caller, request: pb.ExportRecordRequest
    ) -> AsyncIterator[pb.ExportRecordResponse]:
        share = self.node.shares.of(caller)
        # A whole page is held until it has been sent, so a caller gets only a few at once.
        async with lane(share, PATH):
            head = await self.visible_head(caller, request.match_id)
            record = await self.whole_record(caller, head, request)
            with_refusals = caller.role in access.AUDITORS
            page = await self.history.read_whole(
                caller, False, replay_page, *record, request.seat, with_refusals, callers_language()
            )
            for start in range(0, len(page), CHUNK_BYTES):
                yield pb.ExportRecordResponse(data=page[start : start + CHUNK_BYTES])


def replay_endpoint(node: Node) -> Endpoint:
    method = pb.DESCRIPTOR.services_by_name["AuditService"].methods_by_name["ExportRecord"]
    return Endpoint(node, Method.of(method), access.ANYONE, _ReplayServicer(node).replay)
