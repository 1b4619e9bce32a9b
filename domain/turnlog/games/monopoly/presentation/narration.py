"""Monopoly's own facts, questions and commands in words."""

from google.protobuf.message import Message

from turnlog.deeds.v1.deeds_pb2 import ENDING_ROUND_LIMIT, MatchEnded
from turnlog.engine import Action, Question, Step, Who, count, listing, say, sentences
from turnlog.engine.words import template
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import NOUNS, Position, Setup, principal, redemption
from turnlog.games.monopoly.rules import mortgages, taxes
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model.position import money
from turnlog.monopoly_common.model.spaces import Card, Space
from turnlog.monopoly_common.presentation import narration as shared
from turnlog.monopoly_common.presentation import questions
from turnlog.monopoly_common.presentation.names import name, names

WORKING = {
    **shared.LISTED,
    "base_rent": template("The bare street's rent is {total}."),
    "whole_group": template("The owner holds the whole group, which doubles it: {total}."),
    "houses": template("With its houses ({figure}), the street's rent is {total}."),
    "hotel": template("With its hotel, the street's rent is {total}."),
    "railroads": template("The owner holds {figure} of the railroads, so the rent is {total}."),
    "utilities": template("The owner holds {figure} of the utilities, so each pip costs {total}."),
    "card_rate": template("The card makes each pip of a fresh throw cost {total}."),
    "dice": template("The dice show {figure}: {total}."),
    "card_factor": template("The card multiplies it by {figure}: {total}."),
    "house_repairs": template("The houses ({figure}) come to {total}."),
    "hotel_repairs": template("With the hotels ({figure}), the bill is {total}."),
    "principal": template("The principal is half the price: {total}."),
    "interest": template("Interest is {figure}% of that, rounded up: {total}."),
    "worth": template("The player was worth {total} on landing."),
    "percentage": template("The tax is {figure}% of that, rounded up: {total}."),
    "pot": template("The player takes all that the pot holds: {total}."),
    "stopped_on_go": template("Stopping on GO doubles it: {total}."),
}


def repairs(card: Card) -> str:
    house, hotel = money(card.printed.amount), money(card.printed.hotel_amount)
    return say("Pay {house} for each house and {hotel} for each hotel.", house=house, hotel=hotel)


def special_rent(card: Card) -> str:
    rate, factor = card.printed.rent_per_pip, card.printed.rent_factor
    if rate:
        return say(
            "Any rent there is {rate} for each pip of a fresh throw.",
            rate=money(rate * (factor or 1)),
        )
    if factor == 2:
        return say("Any rent there is doubled.")
    return say("Any rent there is multiplied by {factor}.", factor=factor) if factor > 1 else ""


def rents(deed: Space) -> list[tuple[str, str]]:
    amounts = [money(rent) for rent in deed.printed.rents]
    if deed.kind == "utility":
        amounts = [say("{rate} times the dice", rate=amount) for amount in amounts]
    if deed.kind != "street":
        return [
            (say("Rent with {number} owned", number=n), a) for n, a in enumerate(amounts, start=1)
        ]
    return [
        (say("Rent"), amounts[0]),
        (say("With the whole group"), money(2 * deed.printed.rents[0])),
        *(
            (say("With {buildings}", buildings=standing_on(n)), amounts[n])
            for n in range(1, HOTEL + 1)
        ),
        (say("Each building costs"), money(deed.printed.house_cost)),
    ]


def about(space: Space, has_pot: bool) -> str:
    if space.kind == "tax":
        return say("Pay {amount}.", amount=money(space.printed.tax))
    return say("Take what is in the pot.") if has_pot else say("Nothing happens here.")


def standing_on(level: int) -> str:
    return say("a hotel") if level == HOTEL else count(level, "house")


def buildings(building: int, number: int) -> str:
    return count(number, "house") if building == pb.BUILDING_HOUSE else count(number, "hotel")


def describe(setup: Setup, fact: Message) -> str:
    who = Who(getattr(fact, "seat", 0))
    return (
        _deed_fact(setup, who, fact)
        or _other_fact(setup, who, fact)
        or shared.describe(setup, fact)
    )


def _deed_fact(setup: Setup, who: Who, fact: Message) -> str:
    deed = name(setup, getattr(fact, "space", 0))
    match fact:
        case pb.Built():
            words = "{who} {:builds|build} on {deed} for {price}. It now has {buildings}."
            return say(
                words, who=who, deed=deed, price=money(fact.paid), buildings=standing_on(fact.level)
            )
        case pb.Mortgaged():
            return say(
                "{who} {:mortgages|mortgage} {deed} for {amount}.",
                who=who,
                deed=deed,
                amount=money(fact.received),
            )
        case pb.Redeemed():
            cost = money(fact.principal + fact.interest)
            return say("{who} {:redeems|redeem} {deed} for {cost}.", who=who, deed=deed, cost=cost)
        case pb.DeedWithheld():
            return say(
                "{who} {:is|are} on the first lap, so {deed} stays with the bank.",
                who=who,
                deed=deed,
            )
        case pb.RentSpared(owner_jailed=True):
            return say(
                "The owner of {deed} is in jail, so {who} {:owes|owe} no rent.", who=who, deed=deed
            )
        case pb.RentSpared():
            return say("{deed} is mortgaged, so {who} {:owes|owe} no rent.", who=who, deed=deed)
    return ""


def _other_fact(setup: Setup, who: Who, fact: Message) -> str:
    match fact:
        case MatchEnded() if fact.ending == ENDING_ROUND_LIMIT:
            return say("The last round is over. Cash, deeds and buildings are added up.")
        case pb.BuildingsSold():
            sale = {
                "sold": count(fact.levels_sold, "building"),
                "colour": setup.board.spaces[fact.streets[0]].colour,
                "amount": money(fact.received),
                "left": listing(map(standing_on, fact.levels)) if any(fact.levels) else say("none"),
            }
            words = (
                "{who} {:sells|sell} {sold} on the {colour} streets for {amount}, leaving {left}."
            )
            return say(words, who=who, **sale)
        case pb.BuildingContested():
            wanted = buildings(fact.building, fact.demand)
            return say(
                "The players could buy {wanted}, and the bank has {stock}.",
                wanted=wanted,
                stock=fact.stock,
            )
        case pb.PotSeeded():
            return say("The bank puts {amount} into the pot.", amount=money(fact.amount))
        case pb.FirstLapBegun():
            return say("Nobody may buy a deed before going round to GO.")
        case pb.TaxAssessed():
            return say(
                "For the tax, {who} {:is|are} worth {worth}.", who=who, worth=money(fact.worth)
            )
        case pb.MortgagesInherited():
            return say(
                "{who} must redeem, or pay interest on, {deeds}.",
                who=who,
                deeds=names(setup, fact.deeds),
            )
        case pb.DeedsForfeited():
            return say("The bank will auction {deeds}.", deeds=names(setup, fact.deeds))
        case pb.PauseBooked():
            return say("{who} {:books|book} a pause before the next turn.", who=who)
        case pb.PauseEnded():
            return say("{who} {:ends|end} the pause.", who=who)
    return ""


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.Mortgaged():
            return [Step("MON-39", shared.worked(WORKING["principal"], 0, fact.received))]
        case pb.Redeemed():
            return [
                Step("MON-39", shared.worked(WORKING["principal"], 0, fact.principal)),
                Step("MON-41", shared.worked(WORKING["interest"], 10, fact.interest)),
                Step(
                    "MON-41",
                    say("Together they make {total}.", total=money(fact.principal + fact.interest)),
                ),
            ]
        case pb.BuildingsSold():
            sale = {"levels": count(fact.levels_sold, "level"), "total": money(fact.received)}
            return [Step("MON-37", say("Half the house cost, for {levels}, is {total}.", **sale))]
    return shared.explain(setup, fact)


def question(position: Position, seat: int, kind: str) -> Question:
    state, who = position.state, Who(seat)
    match kind:
        case "tax":
            assessed, share = taxes.percentage_tax(position, seat)
            amounts = {
                "flat": taxes.flat_tax(position, seat)[-1],
                "worth": assessed,
                "share": share,
            }
            words = (
                "{who} must pay a flat {flat} in tax, or {percent}% of a worth of {worth}: {share}."
            )
            values = {key: money(term.total) for key, term in amounts.items()}
            return Question(say(words, who=who, percent=share.figure, **values))
        case "inherit":
            due = money(mortgages.transfer_fees(position, state.inherited, ()))
            words = "{who} must redeem {deeds}, or pay {due} in interest."
            text = say(words, who=who, deeds=names(position, state.inherited), due=due)
            return Question(sentences(text, questions.purse(position, seat)))
        case "auction" if state.contested:
            lot = say("One {building}", building=NOUNS[state.contested])
            return questions.auction(position, seat, lot)
        case "pause":
            return Question(say("{who} may build or redeem before the next turn begins.", who=who))
    return questions.question(position, seat, kind)


def action(position: Position, seat: int, command: Message) -> Action:
    if isinstance(command, pb.PayTax):
        working = taxes.percentage_tax if command.percentage else taxes.flat_tax
        amount = money(working(position, seat)[-1].total)
        return Action(say("{act}: {amount}", act=label(position, command), amount=amount))
    return questions.action(position, seat, command, label)


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.Build():
            cost = money(sum(setup.board.house_costs[street] for street in command.streets))
            return say(
                "Build on {streets} for {cost}", streets=names(setup, command.streets), cost=cost
            )
        case pb.SellBuildings() if any(command.levels):
            levels = "/".join(map(str, command.levels))
            return say(
                "Sell {colour} buildings down to {levels}", colour=command.group, levels=levels
            )
        case pb.SellBuildings():
            return say("Sell all your {colour} buildings", colour=command.group)
        case pb.Mortgage(space=deed):
            return say(
                "Mortgage {deed} for {amount}",
                deed=name(setup, deed),
                amount=money(principal(setup, deed)),
            )
        case pb.Redeem(space=deed):
            return say(
                "Redeem {deed} for {cost}",
                deed=name(setup, deed),
                cost=money(redemption(setup, deed)),
            )
        case pb.RequestPause():
            return say("Book a pause to build before the next turn")
        case pb.EndPause():
            return say("End your pause")
        case pb.PayTax():
            return (
                say("Pay a share of your worth") if command.percentage else say("Pay the flat tax")
            )
        case pb.SettleInheritance() if command.redeem:
            cost = money(sum(redemption(setup, deed) for deed in command.redeem))
            words = "Redeem {deeds} for {cost}, and pay interest on any others"
            return say(words, deeds=names(setup, command.redeem), cost=cost)
        case pb.SettleInheritance():
            return say("Redeem nothing, and pay only the interest")
    return shared.label(setup, command)
