"""What a seat may do besides moving, for its view."""

from contextlib import suppress

from turnlog.engine.errors import Refusal
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import set_millis
from turnlog.match.rules import lobby, proposals
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY, PROPOSAL_KIND_TAKE_BACK
from turnlog.v1.match_pb2 import SEAT_STATUS_PLAYER, View


def fill_seat_choices(view: View, match_state: MatchState, seat: int) -> None:
    if match_state.seats[seat - 1].forced_moves:
        view.forced_moves = True
    if match_state.header.status == MATCH_STATUS_LOBBY:
        if not lobby.has_closed_seats(match_state):
            _fill_start(view, match_state, seat)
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


def _fill_start(view: View, match_state: MatchState, seat: int) -> None:
    if match_state.seats[seat - 1].status != SEAT_STATUS_PLAYER:
        return
    gone_at = lobby.host_gone_at(match_state)
    view.may_start = lobby.is_host(match_state, seat) or gone_at == 0
    if gone_at and not view.may_start:
        set_millis(view.may_start_time, gone_at)
