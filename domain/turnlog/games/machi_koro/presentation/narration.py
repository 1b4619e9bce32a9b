"""Facts, questions and commands in words."""

from google.protobuf.message import Message

from turnlog.engine import Action, Question, Step, Who, count, listing, say, sentences
from turnlog.games.machi_koro.presentation import cards
from turnlog.games.machi_koro.presentation.cards import coins, name
from turnlog.games.machi_koro.towns import Position, Setup, town
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def describe(setup: Setup, fact: Message) -> str:
    who = Who(getattr(fact, "seat", 0))
    match fact:
        case pb.TownFounded():
            own = [c.name for c in setup.board.establishments.values() if c.starting_copies]
            things = listing([*own, coins(fact.coins)])
            return say("{who} {:starts|start} with {things}.", who=who, things=things)
        case pb.SupplyLaid():
            return say("The supply is laid out in {piles}.", piles=count(len(fact.piles), "pile"))
        case pb.TurnStarted(extra=True):
            return say("{who} {:takes|take} another turn.", who=who)
        case pb.TurnStarted():
            return say("It is {who:#'s|your} turn.", who=who)
        case pb.DiceRolled():
            return _roll(who, fact)
        case pb.RollKept():
            return say("{who} {:keeps|keep} the roll.", who=who)
        case pb.ExtraTurnEarned():
            return say("The double earns {who} another turn.", who=who)
        case pb.IncomePaid():
            return _income(setup, fact)
        case pb.CardsSwapped():
            swapped = {"gave": name(setup, fact.gave), "took": name(setup, fact.took)}
            template = "{who} {:swaps|swap} one {gave} for {other:#'s|your} {took}."
            return say(template, who=who, other=Who(fact.other_seat), **swapped)
        case pb.SwapDeclined():
            return say("{who} {:swaps|swap} nothing.", who=who)
        case pb.EstablishmentBought():
            card, price = name(setup, fact.establishment), coins(fact.paid)
            return say("{who} {:buys|buy} one {card} for {price}.", who=who, card=card, price=price)
        case pb.LandmarkBuilt():
            card, price = name(setup, fact.landmark), coins(fact.paid)
            return say(
                "{who} {:builds|build} the {card} for {price}.", who=who, card=card, price=price
            )
        case pb.NothingBought():
            return say("{who} {:buys|buy} nothing.", who=who)
        case pb.MatchWon():
            return say("{who} {:has|have} built every landmark.", who=who)
    return ""


def _roll(who: Who, rolled: pb.DiceRolled) -> str:
    faces = listing(rolled.faces)
    if len(rolled.faces) > 1:
        faces = say("{faces}, making {total}", faces=faces, total=sum(rolled.faces))
    if rolled.reroll:
        return say("{who} {:rerolls and gets|reroll and get} {faces}.", who=who, faces=faces)
    return say("{who} {:rolls|roll} {faces}.", who=who, faces=faces)


def _income(setup: Setup, paid: pb.IncomePaid) -> str:
    source = name(setup, paid.establishment)
    if paid.copies > 1:
        source = say("{card} ×{copies}", card=source, copies=paid.copies)
    if paid.mall_bonus:
        mall = name(setup, setup.board.landmark_with[pb.POWER_BONUS_COIN])
        source = say("{card}, raised by the {mall}", card=source, mall=mall)
    values = {"payee": Who(paid.payee), "amount": coins(paid.amount), "source": source}
    if not paid.payer:
        return say("The bank pays {amount} to {payee} for {source}.", **values)
    payer = Who(paid.payer)
    if not paid.amount:
        template = "{payer} {:has|have} no coins to pay for {payee:#'s|your} {source}."
        return say(template, payer=payer, payee=values["payee"], source=source)
    told = say("{payer} {:pays|pay} {amount} to {payee} for {source}.", payer=payer, **values)
    short = say("That is all that {who} {:has|have} of the {owed} owed.", who=payer, owed=paid.owed)
    return sentences(told, short if paid.amount < paid.owed else "")


def explain(setup: Setup, fact: Message) -> list[Step]:
    if not isinstance(fact, pb.IncomePaid):
        return []
    card, each = setup.board.establishments[fact.establishment], fact.rate * fact.icons
    pays = {"card": card.name, "rate": fact.rate, "roll": listing(card.activates_on, "or")}
    steps = [Step("MK-17", say("{card} pays {rate} on a roll of {roll}.", **pays))]
    if card.per_icon:
        counted = {"number": fact.icons, "icon": cards.icon_name(card.per_icon), "each": each}
        steps.append(
            Step(
                "MK-27",
                say("That is for each of {number} {icon} {number:card|cards}: {each}.", **counted),
            )
        )
    if fact.mall_bonus:
        steps.append(
            Step("MK-28", say("The Shopping Mall adds 1: {each}.", each=each + fact.mall_bonus))
        )
    if fact.copies > 1:
        steps.append(
            Step(
                "MK-17",
                say("Each of {copies} copies pays: {owed}.", copies=fact.copies, owed=fact.owed),
            )
        )
    if fact.amount < fact.owed:
        template = "{who} {:has|have} {amount}; the rest is cancelled."
        steps.append(Step("MK-24", say(template, who=Who(fact.payer), amount=fact.amount)))
    return steps


def question(position: Position, seat: int, kind: str) -> Question:
    who, board, purse = Who(seat), position.board, coins(town(position, seat).coins)
    match kind:
        case "roll":
            return Question(say("It is {who:#'s|your} turn to roll.", who=who))
        case "reroll":
            template = "{who} {:has|have} rolled {total}, and may keep that or roll again."
            return Question(say(template, who=who, total=sum(position.state.dice)))
        case "tv_target":
            card = board.by_effect[pb.EFFECT_TAKE_FROM_ONE]
            template = "{who:#'s|your} {card} takes {coins} from a rival. Which one?"
            text = say(template, who=who, card=card.name, coins=coins(card.amount))
        case "swap":
            card = board.by_effect[pb.EFFECT_SWAP]
            text = say(
                "With the {card}, {who} may swap a card with a rival.", who=who, card=card.name
            )
        case _:
            template = "{who} {:has|have} {coins}, and may buy one card or build one landmark."
            return Question(say(template, who=who, coins=purse))
    return Question(text, cards.establishment_card(board, card.id, *cards.stock_of(position, card)))


def action(position: Position, seat: int, command: Message) -> Action:
    """The cards are places on the board, so an action needs none of its own."""
    if isinstance(command, pb.TakeFrom):
        purse = coins(town(position, command.seat).coins)
        return Action(say("Take from {who}, who has {coins}", who=Who(command.seat), coins=purse))
    return Action(label(position, command))


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.Roll():
            return say("Roll two dice") if command.two_dice else say("Roll one die")
        case pb.Keep():
            return say("Keep the roll")
        case pb.Reroll():
            return say("Roll again")
        case pb.TakeFrom():
            return say("Take coins from {who}", who=Who(command.seat))
        case pb.Swap():
            swapped = {"give": name(setup, command.give), "take": name(setup, command.take)}
            return say(
                "Swap your {give} for {who:#'s|your} {take}", who=Who(command.seat), **swapped
            )
        case pb.DeclineSwap():
            return say("Swap nothing")
        case pb.Buy():
            card = setup.board.establishments[command.establishment]
            does = {"roll": cards.numbers(card), "effect": cards.effect(card)}
            return say(
                "Buy {card} for {price} (on {roll}: {effect})",
                card=card.name,
                price=coins(card.cost),
                **does,
            )
        case pb.Build():
            landmark = setup.board.landmarks[command.landmark]
            build = say(
                "Build the {card} for {price}", card=landmark.name, price=coins(landmark.cost)
            )
            power = cards.power(landmark, cards.is_mall_narrow(setup))
            return say("{build}. {power}", build=build, power=power) if power else build
    return say("Buy nothing")
