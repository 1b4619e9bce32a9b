"""Checks the terms that say what players may do besides moving."""

from turnlog.engine.errors import require, require_range
from turnlog.engine.game import AnyGame
from turnlog.match.gameplay.versions import GeneralRules
from turnlog.v1.log_pb2 import PROPOSAL_KIND_TAKE_BACK, Created

PROPOSAL_LIMIT, MAX_PROPOSAL_LIMIT = 10, 1000

SEAT_TERMS = (
    "host_seat",
    "allowed_proposals",
    "proposal_limit",
    "dice_from_services_only",
    "shuffle_unseen",
    "joint_forfeits",
)


def check_seat_terms(game: AnyGame, general: GeneralRules, created: Created) -> None:
    for name in () if general.has_seat_choices else SEAT_TERMS:
        require(not getattr(created, name), name, "needs version 2 of the general rules")
    require_range(created.host_seat or 1, 1, created.seats, "host_seat")
    if created.rematch_offers:
        require(general.players_carry_on, "rematch_offers", "needs version 3 of the general rules")
    _check_proposals(game, created)
    if created.dice_from_services_only:
        require(created.scripted, "dice_from_services_only", "needs a scripted match")
    if created.shuffle_unseen:
        require(created.from_position, "shuffle_unseen", "needs a position to start from")
        reason = f"{game.name} has secrets, and does not say how to shuffle them"
        require(minds_its_secrets(game, "shuffle_unseen"), "shuffle_unseen", reason)
    together = {
        seat for group in created.joint_forfeits for seat in (group.seat, *group.with_seats)
    }
    require(together <= set(created.resigned_seats), "joint_forfeits", "names a seat in play")


def _check_proposals(game: AnyGame, created: Created) -> None:
    kinds, place = list(created.allowed_proposals), "allowed_proposals"
    require(all(kinds) and len(set(kinds)) == len(kinds), place, "must list each kind at most once")
    if kinds:
        require_range(created.proposal_limit, 1, MAX_PROPOSAL_LIMIT, "proposal_limit")
    else:
        require(not created.proposal_limit, "proposal_limit", f"needs {place}")
    if PROPOSAL_KIND_TAKE_BACK in kinds:
        reason = (
            f"{game.name} does not say which events reveal its secrets, so it has no take-backs"
        )
        require(has_take_backs(game), place, reason)


def has_take_backs(game: AnyGame) -> bool:
    return minds_its_secrets(game, "reveals")


def minds_its_secrets(game: AnyGame, method: str) -> bool:
    """False if the game hides something that its `method` was not written for."""
    nearest = next(
        vars(owner)
        for owner in type(game).__mro__
        if not vars(owner).keys().isdisjoint(("view", "redact", method))
    )
    return method in nearest
