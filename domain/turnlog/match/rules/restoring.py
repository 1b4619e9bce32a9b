"""The pause that follows a restore from a backup (GEN-42). It holds under every version of the
general rules, since matches of each may be running when a server is restored."""

from turnlog.engine.errors import require
from turnlog.match.model.state import MatchState
from turnlog.match.rules.draft import Draft
from turnlog.match.rules.preconditions import require_under_way
from turnlog.v1 import log_pb2 as log


def is_from_before_restore(match_state: MatchState, restored: int) -> bool:
    """Whether the match is under way, and has had no entry since a restore at that time."""
    is_earlier = match_state.entry.time < restored
    return is_earlier and match_state.state is not None and not match_state.is_over


def restore_pause(match_state: MatchState) -> log.Paused:
    earlier = match_state.pause
    was_paused = earlier is not None and (earlier.was_paused or not earlier.after_restore)
    return log.Paused(by_staff=True, after_restore=True, was_paused=was_paused)


def is_paused_by_restore(match_state: MatchState) -> bool:
    return match_state.pause is not None and match_state.pause.after_restore


def pause(draft: Draft, paused: log.Paused) -> None:
    require_under_way(draft.before)
    require(paused == restore_pause(draft.before), "paused", "is not the pause of a restore")
    draft.header.status = log.MATCH_STATUS_PAUSED
