"""Where the general rules meet seats with keys (GEN-31 to GEN-37, GEN-43 and GEN-44)."""

from google.protobuf.message import Message

from turnlog.engine.errors import Refusal, require
from turnlog.engine.words import say
from turnlog.match.model.actions import Action
from turnlog.match.model.state import MatchState
from turnlog.match.rules.draft import Draft
from turnlog.match.rules.preconditions import require_version_2
from turnlog.match.signed import checks
from turnlog.match.signed.signing import owing_seats, without_keys
from turnlog.storage.v1.storage_pb2 import Signing
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import SEAT_STATUS_PLAYER


def concerns(before: MatchState, action: Action) -> bool:
    """False for what most commands are: an unsigned move of a seat that has no key."""
    if before.signing is None:
        return False
    is_move = type(action.change) is log.Played and before.state is not None
    return not is_move or any(s.public_key for s in before.seats[action.seat - 1 : action.seat])


def admit(draft: Draft) -> None:
    """Before any other rule, so that nothing is judged in a seat's name without its word."""
    action, header, last = draft.action, draft.header, draft.before.header
    signing = _signing(draft)
    if header.HasField("aborted"):
        header.aborted.withheld_seats[:] = owing_seats(signing)
    if header.HasField("reopened"):
        header.reopened.withheld_seats[:] = owing_seats(signing)
    if action.link:
        header.link = action.link
    if action.signed is not None:
        if header.proposed.kind == log.PROPOSAL_KIND_TAKE_BACK:
            require(header.proposed.to_seq, "to_seq", "is required in a signed take-back")
        draft.body.signed.CopyFrom(action.signed)
    checks.check_header(signing, last, header)
    if action.signed is not None or not header.HasField("joined"):
        checks.check_signature(signing, last, header, action.signed)


def settle(draft: Draft) -> None:
    """After every other rule, so that a link is asked for only by a move that will count."""
    if draft.action.signed is not None and draft.header.HasField("played"):
        draft.body.ClearField("command")
        if not ((signing := _signing(draft)).has_marks or checks.takes_draws(draft.body)):
            draft.header.ClearField("link")
        checks.check_link_use(signing, draft.before.header, draft.header)
        checks.check_outcome(signing, draft.before.header, draft.header, draft.body)


def enrol(draft: Draft, enrolled: log.Enrolled) -> None:
    require_version_2(draft.before, "GEN-31", say("take keys"))
    admit_only(draft, enrolled)
    if draft.before.seats[enrolled.seat - 1].status != SEAT_STATUS_PLAYER:
        raise Refusal("GEN-31", "There is no player in seat {seat}.", seat=enrolled.seat)


def admit_only(draft: Draft, change: Message) -> None:
    """For the kinds of entry that need the checks even in a match that has no keys yet."""
    if draft.before.signing is None:
        admit(draft)


def _signing(draft: Draft) -> Signing:
    before = draft.before
    if before.signing is None:
        return without_keys(before.config.settings, len(before.seats))
    return before.signing
