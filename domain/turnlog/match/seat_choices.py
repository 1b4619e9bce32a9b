"""What a seat may do besides moving, for its view."""

from contextlib import suppress

from turnlog.engine.errors import Refusal
from turnlog.match.model.state import MatchState
from turnlog.match.rules import lobby, proposals
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY, PROPOSAL_KIND_TAKE_BACK
from turnlog.v1.match_pb2 import View


def fill_seat_choices(view: View, match_state: MatchState, seat: int) -> None:
    if match_state.seats[seat - 1].forced_moves:
        view.forced_moves = True
    if match_state.header.status == MATCH_STATUS_LOBBY:
        view.may_start = lobby.is_host(match_state, seat) and not lobby.has_closed_seats(
            match_state
        )
        return
    if match_state.seats[seat - 1].timed_out:
        with suppress(Refusal):
            lobby.require_reclaimable(match_state, seat, by_service=False)
            view.may_reclaim = True
    for kind in match_state.config.settings.allowed_proposals:
        with suppress(Refusal):
            proposals.require_proposable(match_state, seat, kind)
            view.legal_proposals.append(kind)
            if kind == PROPOSAL_KIND_TAKE_BACK:
                view.take_back_seqs.extend(proposals.take_back_seqs(match_state, seat))
