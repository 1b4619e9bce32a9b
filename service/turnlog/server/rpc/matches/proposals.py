"""Propose and AnswerProposal."""

from typing import Any

from turnlog.referee import changes
from turnlog.referee.move import signature_in
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.matches.changing import ChangingServicer, seat_finder
from turnlog.server.rpc.servicer import rpc
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb


class ProposalServicer(ChangingServicer):
    @rpc("Propose", access.PLAYERS)
    async def propose(self, caller: Caller, request: pb.ProposeRequest) -> pb.ProposeResponse:
        proposed = log.Proposed(kind=request.kind, to_seq=request.to_seq)
        return pb.ProposeResponse(**await self._say(caller, request, proposed))

    @rpc("AnswerProposal", access.PLAYERS)
    async def answer_proposal(
        self, caller: Caller, request: pb.AnswerProposalRequest
    ) -> pb.AnswerProposalResponse:
        answered = log.Answered(proposal_id=request.proposal_id, accept=request.accept)
        return pb.AnswerProposalResponse(**await self._say(caller, request, answered))

    async def _say(
        self,
        caller: Caller,
        request: pb.ProposeRequest | pb.AnswerProposalRequest,
        said: log.Proposed | log.Answered,
    ) -> dict[str, Any]:
        change = changes.by_seat(seat_finder(caller, request), said, signature_in(request))
        match_state = await self._commit(caller, request.match_id, request, change)
        header = match_state.header
        proposal = header.proposal if header.HasField("proposal") else header.closed_proposal
        reply = await self._reply(caller, match_state, signed=request.HasField("signed"))
        return reply | {"proposal": proposal}
