"""The spaces that work alike in every game."""

from turnlog.monopoly_common.model.position import Table, ask
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.model.track import DECKS
from turnlog.monopoly_common.rules import cards, jail, moving


def land_as_usual(table: Table, seat: int, space: Space) -> None:
    """Resolve GO, Go to Jail, a card space or an unowned deed. Any other space does nothing."""
    if space.kind == "go":
        moving.pay_salary(table, seat)
    elif space.kind == "go_to_jail":
        jail.send_to_jail(table, seat)
    elif space.kind in DECKS:
        cards.draw(table, seat, DECKS[space.kind])
    elif space.price and not table.state.common.owners[space.number]:
        ask(table, seat, "buy")
