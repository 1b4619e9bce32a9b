"""What is true of the shared state in every position, and so is demanded of a caller's."""

from collections.abc import Collection, Sequence

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Invalid, Refusal, listing, require, require_range
from turnlog.monopoly_common.model.position import (
    BANK,
    HUGE,
    Position,
    contenders,
    has_rolled,
    live_seats,
    player,
)
from turnlog.monopoly_common.model.track import JAIL_ROLLS
from turnlog.monopoly_common.rules.turns import DOUBLES_TO_JAIL
from turnlog.monopoly_common.trading import trades

MOST_DEBTS, MOST_PAYMENTS, MOST_TERMS = 10, 60, 8


def require_distinct(items: Sequence[int], among: Collection[int], place: str, what: str) -> None:
    chosen = set(items)
    fine = len(chosen) == len(items) and chosen.issubset(among)
    require(fine, place, f"must list only {what}, each once")


def require_rule(position: Position, rule: str, place: str) -> None:
    require(rule in position.board.variant.rulebook.rules, place, "must be the id of a rule")


def check_holdings(position: Position) -> None:
    """The pieces on the table. A game checks its own after these, and then `check_play`."""
    common, track = position.state.common, position.board
    seats = len(position.all_seats)
    require(len(common.players) == seats, "common.players", "must hold one player for each seat")
    for seat in position.all_seats:
        _check_player(position, seat)
    order = sorted(own.bankruptcy for own in common.players if own.bankruptcy)
    counted = order == list(range(1, len(order) + 1))
    require(counted, "common.players", "must number the bankruptcies from 1, without a gap")

    require(len(common.owners) == len(track.spaces), "common.owners", "must list every space")
    live = live_seats(position)
    for space, owner in enumerate(common.owners[:]):
        if owner and (owner not in live or space not in track.group_of):
            raise Invalid(f"common.owners[{space}]", "only a live seat owns, and only a deed")
    _check_decks(position)


def _check_player(position: Position, seat: int) -> None:
    own, track, place = player(position, seat), position.board, f"common.players[{seat - 1}]"
    most = 0 if own.bankruptcy else HUGE
    require_range(own.cash, 0, most, f"{place}.cash")
    require_range(own.resources, 0, most, f"{place}.resources")
    require_range(own.offers_made, 0, trades.OFFERS_A_TURN, f"{place}.offers_made")
    require_range(own.space, 0, len(track.spaces) - 1, f"{place}.space")
    require(track.spaces[own.space].kind != "go_to_jail", f"{place}.space", "no token rests there")
    in_cell = own.space == track.jail and not own.bankruptcy
    require(in_cell or not own.jailed, f"{place}.jailed", "needs a live token on the jail's space")
    require_range(own.failed_rolls, 0, JAIL_ROLLS if own.jailed else 0, f"{place}.failed_rolls")
    cards = () if own.bankruptcy else track.jail_cards
    require_distinct(own.jail_cards, cards, f"{place}.jail_cards", "jail cards in play")


def _check_decks(position: Position) -> None:
    common, track = position.state.common, position.board
    require(len(common.decks) == len(track.decks), "common.decks", "must give both decks' order")
    held = [deck for own in common.players for deck in own.jail_cards]
    for deck, cards in track.decks.items():
        out = [track.jail_cards[deck] for other in held if other == deck]
        require(
            sorted(common.decks[deck - 1].cards[:] + out) == list(range(1, len(cards) + 1)),
            f"common.decks[{deck - 1}]",
            f"must hold each of its {len(cards)} cards once, except a jail card that a seat holds",
        )


def check_play(position: Position) -> None:
    """The turn, the open decision and whatever is waiting."""
    common, seats = position.state.common, len(position.all_seats)
    require_range(common.first_seat, 1, seats, "common.first_seat")
    require_range(common.turn.seat, 1, seats, "common.turn.seat")
    require(bool(common.ending) == bool(common.winners), "common.winners", "go with an ending")
    if common.ending:
        require_distinct(common.winners, contenders(position), "common.winners", "live seats")
        return
    ended_by_resigning = len(position.resigned) >= seats - 1
    two_left = len(contenders(position)) > 1
    require(two_left or ended_by_resigning, "common.players", "two seats must still be playing")
    _check_turn(position)
    _check_debts(position)
    _check_rent(position)
    _check_auction(position)
    _check_offers(position)
    _check_decision(position)


def _check_turn(position: Position) -> None:
    common = position.state.common
    turn, roller = common.turn, player(position, common.turn.seat)
    require_range(turn.round, 1, position.board.round_limit, "common.turn.round")
    faces = turn.dice[:]
    two_dice = len(faces) == 2 and all(1 <= face <= 6 for face in faces)
    require(two_dice or not faces, "common.turn.dice", "must be two faces from 1 to 6, or none")
    most = DOUBLES_TO_JAIL - turn.extra_roll if faces else 0
    require_range(turn.doubles, turn.extra_roll, most, "common.turn.doubles")
    require(
        not turn.extra_roll or (len(set(faces)) == 1 and not roller.jailed),
        "common.turn.extra_roll",
        "needs a double, rolled by a seat that is not in jail",
    )
    for seat, own in enumerate(common.players, start=1):
        require(
            own.failed_rolls < JAIL_ROLLS or (has_rolled(position, seat) and common.debts),
            f"common.players[{seat - 1}].failed_rolls",
            f"is {JAIL_ROLLS} only while the roller owes its fine",
        )


def _check_debts(position: Position) -> None:
    common = position.state.common
    kind = common.decision.kind
    may_wait = kind == "debt" or kind in position.board.variant.before_debts
    require(may_wait or not common.debts, "common.debts", "cannot wait during this decision")
    require(len(common.debts) <= MOST_DEBTS, "common.debts", f"must be at most {MOST_DEBTS}")
    for index, debt in enumerate(common.debts):
        place = f"common.debts[{index}]"
        require_rule(position, debt.rule, f"{place}.rule")
        payees = {due.payee for due in debt.payments}
        require(
            len({due.payer for due in debt.payments}) == 1
            and len(debt.payments) <= MOST_PAYMENTS
            and (len(payees) == 1 or BANK not in payees),
            f"{place}.payments",
            f"must be 1 to {MOST_PAYMENTS} payments by one seat, to the bank or else to seats",
        )
        for number, due in enumerate(debt.payments):
            _check_payment(position, due, f"{place}.payments[{number}]")


def _check_payment(position: Position, due: pb.Payment, place: str) -> None:
    track, live = position.board, live_seats(position)
    require(due.payer in live, f"{place}.payer", "must be a live seat")
    payable = due.payee != due.payer and due.payee in (BANK, *live)
    require(payable, f"{place}.payee", "must be the bank or another live seat")
    require_range(due.amount, 1, HUGE, f"{place}.amount")
    require(due.reason, f"{place}.reason", "must be set")
    require_range(due.space, 0, len(track.spaces) - 1, f"{place}.space")
    to_pot = due.payee == BANK and due.reason in track.pot_reasons
    require(due.pot == to_pot, f"{place}.pot", "must say whether the options send it to the pot")
    require(len(due.working) <= MOST_TERMS, f"{place}.working", f"must be at most {MOST_TERMS}")
    adds_up = not due.working or due.working[-1].total == due.amount
    require(adds_up, f"{place}.working", "must end in the amount")
    for term in due.working:
        require_rule(position, term.rule, f"{place}.working.rule")
        known = term.basis in track.variant.working
        require(known, f"{place}.working.basis", "must be one that this game uses")


def _check_rent(position: Position) -> None:
    common = position.state.common
    claimable = common.decision.kind == "rent"
    require(common.HasField("rent_due") == claimable, "common.rent_due", 'goes with "rent"')
    if claimable:
        _check_payment(position, common.rent_due, "common.rent_due")


def _check_auction(position: Position) -> None:
    common, place = position.state.common, "common.auction"
    auction, under_way = common.auction, common.decision.kind == "auction"
    require(common.HasField("auction") == under_way, place, 'goes with "auction"')
    if not under_way:
        return
    require_distinct(auction.bidders, live_seats(position), f"{place}.bidders", "live seats")
    if auction.space:
        unowned = auction.space in position.board.group_of and not common.owners[auction.space]
        require(unowned, f"{place}.space", "must be an unowned deed")
        require(not auction.street, f"{place}.street", "is only for a building")
    if auction.high_bidder:
        last = len(auction.bidders) > 1 and auction.bidders[-1] == auction.high_bidder
        require(last, f"{place}.high_bidder", "must be the last of at least two bidders")
        cash = player(position, auction.high_bidder).cash
        require_range(auction.high_bid, position.board.bid_step, cash, f"{place}.high_bid")
    else:
        require(not auction.high_bid, f"{place}.high_bid", "needs a high bidder")


def _check_offers(position: Position) -> None:
    common = position.state.common
    require_range(common.last_offer_id, 0, HUGE, "common.last_offer_id")
    senders = [offer.sender for offer in common.offers]
    require_distinct(senders, contenders(position), "common.offers", "senders still playing")
    earlier = 0
    for index, offer in enumerate(common.offers):
        require_range(offer.id, earlier + 1, common.last_offer_id, f"common.offers[{index}].id")
        earlier = offer.id
        try:
            trades.check_form(position, offer)
        except Refusal as refusal:
            raise Invalid(f"common.offers[{index}]", refusal.message) from None


def _check_decision(position: Position) -> None:
    decision, questions = position.state.common.decision, position.board.variant.questions
    require_range(decision.number, 0, HUGE, "common.decision.number")
    require(decision.seat in live_seats(position), "common.decision.seat", "must be a live seat")
    if decision.kind not in questions:
        raise Invalid("common.decision.kind", f"must be {listing(questions, 'or')}")
    require(
        questions[decision.kind].fits(position, decision.seat),
        "common.decision",
        f'nothing in the position calls for "{decision.kind}" from seat {decision.seat}',
    )
