"""Monopoly's own facts, commands and holdings in words."""

from google.protobuf.message import Message

from turnlog.engine import Step, count, listing
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import (
    NOUNS,
    Position,
    Setup,
    buildings_of,
    principal,
    redemption,
    stock,
    worth,
)
from turnlog.games.monopoly.rules import mortgages, taxes
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import money
from turnlog.monopoly_common.model.spaces import Card, Space
from turnlog.monopoly_common.presentation import narration as shared
from turnlog.monopoly_common.presentation import summary
from turnlog.monopoly_common.presentation.narration import name, names

WORKING = {
    **shared.LISTED,
    "base_rent": "The bare street's rent is {total}.",
    "whole_group": "The owner holds the whole group, which doubles it: {total}.",
    "houses": "With its houses ({figure}), the street's rent is {total}.",
    "hotel": "With its hotel, the street's rent is {total}.",
    "railroads": "The owner holds {figure} of the railroads, so the rent is {total}.",
    "utilities": "The owner holds {figure} of the utilities, so each pip costs {total}.",
    "card_rate": "The card makes each pip of a fresh throw cost {total}.",
    "dice": "The dice show {figure}: {total}.",
    "card_factor": "The card multiplies it by {figure}: {total}.",
    "house_repairs": "The houses ({figure}) come to {total}.",
    "hotel_repairs": "With the hotels ({figure}), the bill is {total}.",
    "principal": "The principal is half the price: {total}.",
    "interest": "Interest is {figure}% of that, rounded up: {total}.",
    "worth": "The seat was worth {total} as it landed.",
    "percentage": "The tax is {figure}% of that, rounded up: {total}.",
    "pot": "The seat takes all that the pot holds: {total}.",
    "stopped_on_go": "Stopping on GO doubles it: {total}.",
}


def repairs(card: Card) -> str:
    house, hotel = money(card.printed.amount), money(card.printed.hotel_amount)
    return f"Pay {house} for each house and {hotel} for each hotel."


def special_rent(card: Card) -> str:
    rate, factor = card.printed.rent_per_pip, card.printed.rent_factor
    if rate:
        return f"Any rent there is {money(rate * (factor or 1))} for each pip of a fresh throw."
    if factor > 1:
        return f"Any rent there is {'doubled' if factor == 2 else f'multiplied by {factor}'}."
    return ""


def standing_on(level: int) -> str:
    return "a hotel" if level == HOTEL else count(level, "house")


def describe(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.Built():
            built = f"Seat {fact.seat} builds on {name(setup, fact.space)} for {money(fact.paid)}"
            return f"{built}. It now has {standing_on(fact.level)}."
        case pb.BuildingsSold():
            colour = setup.board.spaces[fact.streets[0]].colour
            sold = f"{count(fact.levels_sold, 'level')} on the {colour} streets"
            left = listing(map(standing_on, fact.levels)) if any(fact.levels) else "none"
            return f"Seat {fact.seat} sells {sold} for {money(fact.received)}, leaving {left}."
        case pb.BuildingContested():
            wanted = count(fact.demand, NOUNS[fact.building])
            return f"The seats could buy {wanted}, and the bank has {fact.stock}."
        case pb.Mortgaged():
            return (
                f"Seat {fact.seat} mortgages {name(setup, fact.space)} for {money(fact.received)}."
            )
        case pb.Redeemed():
            cost = money(fact.principal + fact.interest)
            return f"Seat {fact.seat} redeems {name(setup, fact.space)} for {cost}."
        case pb.PotSeeded():
            return f"The bank puts {money(fact.amount)} into the pot."
        case pb.FirstLapBegun():
            return "No seat may buy a deed until it has been round to GO."
        case pb.DeedWithheld():
            deed = name(setup, fact.space)
            return f"Seat {fact.seat} is on its first lap, so {deed} stays with the bank."
        case pb.RentSpared() if fact.owner_jailed:
            deed = name(setup, fact.space)
            return f"The owner of {deed} is in jail, so seat {fact.seat} owes no rent."
        case pb.RentSpared():
            return f"{name(setup, fact.space)} is mortgaged, so seat {fact.seat} owes no rent."
        case pb.TaxAssessed():
            return f"For the tax, seat {fact.seat} is worth {money(fact.worth)}."
        case pb.MortgagesInherited():
            return f"Seat {fact.seat} must redeem, or pay interest on, {names(setup, fact.deeds)}."
        case pb.DeedsForfeited():
            return f"The bank will auction {names(setup, fact.deeds)}."
        case pb.PauseBooked():
            return f"Seat {fact.seat} books a pause before the next turn."
        case pb.PauseEnded():
            return f"Seat {fact.seat} ends its pause."
    return shared.describe(setup, fact)


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.Mortgaged():
            return [Step("MON-39", WORKING["principal"].format(total=money(fact.received)))]
        case pb.Redeemed():
            return [
                Step("MON-39", WORKING["principal"].format(total=money(fact.principal))),
                Step("MON-41", WORKING["interest"].format(figure=10, total=money(fact.interest))),
                Step("MON-41", f"Together they make {money(fact.principal + fact.interest)}."),
            ]
        case pb.BuildingsSold():
            levels, received = count(fact.levels_sold, "level"), money(fact.received)
            return [Step("MON-37", f"Half the house cost, for {levels}, is {received}.")]
    return shared.explain(setup, fact)


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.Build():
            cost = sum(setup.board.house_costs[street] for street in command.streets)
            return f"Build on {names(setup, command.streets)} for {money(cost)}"
        case pb.SellBuildings():
            if not any(command.levels):
                return f"Sell all your {command.group} buildings"
            return f"Sell {command.group} buildings down to {'/'.join(map(str, command.levels))}"
        case pb.Mortgage():
            deed = command.space
            return f"Mortgage {name(setup, deed)} for {money(principal(setup, deed))}"
        case pb.Redeem():
            deed = command.space
            return f"Redeem {name(setup, deed)} for {money(redemption(setup, deed))}"
        case pb.RequestPause():
            return "Book a pause to build before the next turn"
        case pb.EndPause():
            return "End your pause"
        case pb.PayTax():
            return "Pay a share of your worth" if command.percentage else "Pay the flat tax"
        case pb.SettleInheritance() if command.redeem:
            deeds, cost = command.redeem, sum(redemption(setup, deed) for deed in command.redeem)
            return f"Redeem {names(setup, deeds)} for {money(cost)}, and pay interest on any others"
        case pb.SettleInheritance():
            return "Redeem nothing, and pay only the interest"
    return shared.label(setup, command)


def figures(position: Position, seat: int) -> summary.Figures:
    state = position.state
    houses, hotels = buildings_of(position, seat)
    return {
        **summary.figures(position, seat),
        "Mortgaged": sum(state.common.owners[deed] == seat for deed in state.mortgaged),
        "Houses": houses,
        "Hotels": hotels,
        "Worth": worth(position, seat),
    }


def news(position: Position) -> list[str]:
    state = position.state
    left = listing(count(stock(position, building), noun) for building, noun in NOUNS.items())
    lines = [f"The bank has {left}."]
    if position.board.has_pot:
        lines.append(f"The pot holds {money(state.pot)}.")
    if state.on_first_lap:
        lines.append(f"Still on the first lap: {shared.seats(state.on_first_lap)}.")
    return [*_stakes(position), *lines]


def _stakes(position: Position) -> list[str]:
    state, seat = position.state, position.state.common.decision.seat
    match state.common.decision.kind:
        case "tax":
            flat = money(taxes.flat_tax(position, seat)[-1].total)
            assessed, share = taxes.percentage_tax(position, seat)
            of_worth = f"{share.figure}% of a worth of {money(assessed.total)}"
            return [f"The tax is a flat {flat}, or {of_worth}: {money(share.total)}."]
        case "inherit":
            due = money(mortgages.transfer_fees(position, state.inherited, ()))
            return [f"The interest on {names(position, state.inherited)} is {due}."]
        case "auction" if state.contested:
            return [f"The building on sale is one {NOUNS[state.contested]}."]
    return []


def _note_on(position: Position, space: Space) -> str:
    if space.number in position.state.mortgaged:
        return "mortg."
    level = position.state.levels[space.number]
    return "hotel" if level == HOTEL else "⌂" * level


def show(position: Position) -> str:
    return summary.show(position, figures, _note_on, news(position))


def colours(position: Position) -> dict[str, str]:
    return summary.colours(position)
