"""What a seat must still be able to pay after a trade."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from turnlog.engine import copy_of
from turnlog.monopoly_common.model.position import Position, is_asked, player
from turnlog.monopoly_common.model.track import GO, JAIL_ROLLS
from turnlog.monopoly_common.rules.payments import debtor, open_debt, total


def liabilities(
    position: Position, seat: int, new_owners: Mapping[int, int], redeemed: Sequence[int] = ()
) -> int:
    """All that the seat owes, or is bound to owe, once these deeds have their new owners."""
    track, common, own = position.board, position.state.common, player(position, seat)
    if track.variant.version < 2:
        return open_debt(position, seat)
    owed = sum(total(debt) for debt in common.debts if debtor(debt) == seat)
    if common.rent_due.payer == seat:
        owed += common.rent_due.amount
    if is_asked(position, seat, "tax"):
        owed += track.variant.landing_charge(position, seat, own.space, ())
    if own.failed_rolls == JAIL_ROLLS:
        # The fine is among the debts, and the move by the failed roll waits for it.
        path = track.path(own.space, sum(common.turn.dice))
        # A trade can change a rent. A tax on worth is taken as it stands, whatever the price.
        traded = _with_owners(position, new_owners) if path[-1] in track.group_of else position
        charge = track.variant.landing_charge(traded, seat, path[-1], redeemed)
        owed += max(0, charge - track.salary * path.count(GO))
    return owed


def _with_owners(position: Any, new_owners: Mapping[int, int]) -> Any:
    traded = copy(position)
    traded.state = copy_of(position.state)
    for deed, owner in new_owners.items():
        traded.state.common.owners[deed] = owner
    return traded
