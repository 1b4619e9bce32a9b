"""Facts, questions and commands in words."""

from collections.abc import Iterable

from google.protobuf.message import Message

from turnlog.engine import Action, Question, Step, Who, count, listing, say
from turnlog.games.monza.board import START
from turnlog.games.monza.cars import Position, Setup, colour_name, space_name, unspent
from turnlog.monza.v1 import monza_pb2 as pb


def colours(faces: Iterable[pb.Colour.ValueType]) -> str:
    return listing(map(colour_name, faces))


def dice_named(indices: Iterable[int]) -> str:
    numbers = listing(index + 1 for index in sorted(indices))
    return say("{numbers:die|dice} {numbers}", numbers=numbers)


def payment(colour: pb.Colour.ValueType, is_tile: bool) -> str:
    words = "a {colour} tile" if is_tile else "a {colour} die"
    return say(words, colour=colour_name(colour))


def describe(setup: Setup, fact: Message) -> str:
    who, space = Who(getattr(fact, "seat", 0)), space_name(getattr(fact, "space", ""))
    match fact:
        case pb.CarPlaced(extra_roll=True):
            words = "{who} {:has|have} the {colour} car, six accelerator tiles and an extra roll."
            return say(words, who=who, colour=colour_name(fact.colour))
        case pb.CarPlaced():
            return say(
                "{who} {:has|have} the {colour} car.", who=who, colour=colour_name(fact.colour)
            )
        case pb.RoundStarted():
            return say("Round {round} begins.", round=fact.round)
        case pb.TurnStarted():
            return say("It is {who:#'s|your} turn.", who=who)
        case pb.TurnSkipped():
            return say("{who} {:has|have} finished, and {:takes|take} no turn.", who=who)
        case pb.DiceRolled():
            return say("{who} {:rolls|roll} {faces}.", who=who, faces=colours(fact.faces))
        case pb.DiceRerolled():
            dice, faces = dice_named(fact.dice), colours(fact.faces)
            return say("{who} {:rerolls|reroll} {dice}: {faces}.", who=who, dice=dice, faces=faces)
        case pb.TurboRolled():
            return say(
                "{who} {:takes|take} a turbo roll: {faces}.", who=who, faces=colours(fact.faces)
            )
        case pb.CarStepped():
            paid = payment(fact.colour, not fact.HasField("die"))
            return say(
                "{who} {:drives|drive} to {space} with {paid}.", who=who, space=space, paid=paid
            )
        case pb.MoveEnded(steps=0):
            return say("{who} {:stays|stay} on {space}.", who=who, space=space)
        case pb.MoveEnded(unused_dice=0):
            words = "{who} {:stops|stop} on {space} after {steps}."
            return say(words, who=who, space=space, steps=count(fact.steps, "step"))
        case pb.MoveEnded():
            words = "{who} {:stops|stop} on {space} after {steps}, with {dice} left."
            steps, dice = count(fact.steps, "step"), count(fact.unused_dice, "die", "dice")
            return say(words, who=who, space=space, steps=steps, dice=dice)
        case pb.CarBumped():
            words = "{who} {:is|are} bumped from {origin} back to {space}."
            return say(words, who=who, origin=fact.origin, space=space_name(fact.path[-1]))
    return _of_the_end(setup, fact, who, space)


def _of_the_end(setup: Setup, fact: Message, who: Who, space: str) -> str:
    match fact:
        case pb.BonusOffered():
            words = (
                "The last die was {colour}, so {who} may take a bonus step."
                if setup.options.count_dice_only
                else "The last step was {colour}, so {who} may take a bonus step."
            )
            return say(words, who=who, colour=colour_name(fact.colour))
        case pb.BonusTaken():
            return say("{who} {:takes|take} a bonus step to {space}.", who=who, space=space)
        case pb.BonusDeclined():
            return say("{who} {:declines|decline} the bonus step.", who=who)
        case pb.CarFinished():
            words = "{who} {:finishes|finish}, with {used} this round."
            return say(words, who=who, used=_used(setup, fact))
        case pb.RaceEnded():
            home = count(len(fact.finishers), "car") if fact.finishers else say("no car")
            return say(
                "The race ends after round {round}, with {cars} home.", round=fact.round, cars=home
            )
        case pb.TrophyTaken():
            return say("{who} {:takes|take} a trophy.", who=who)
    return ""


def _used(setup: Setup, home: pb.CarFinished) -> str:
    if setup.options.count_dice_only:
        return count(home.count, "die", "dice")
    return count(home.count, "paid step")


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.CarBumped():
            return _bump(setup, fact)
        case pb.RaceEnded() if len(fact.finishers) > 1:
            return _tie_break(setup, fact)
    return []


def _bump(setup: Setup, bumped: pb.CarBumped) -> list[Step]:
    *skipped, end = bumped.path
    cause = say("{who:#'s|your} move ended on {space}.", who=Who(bumped.mover), space=bumped.origin)
    steps = [Step("MZ-20", cause)]
    for name in skipped:
        if setup.board.spaces[name].is_tyre:
            steps.append(Step("MZ-21", say("{space} has tyres.", space=name)))
        else:
            steps.append(Step("MZ-20", say("{space} has a car.", space=name)))
    if end == START:
        return [
            *steps,
            Step("MZ-22", say("The lane has no empty space behind, which leaves the start.")),
        ]
    return [
        *steps,
        Step("MZ-20", say("{space} is the first empty space behind it in the lane.", space=end)),
    ]


def _tie_break(setup: Setup, ended: pb.RaceEnded) -> list[Step]:
    rule = "MZ-49" if setup.options.count_dice_only else "MZ-27"
    steps = [
        Step(
            rule,
            say(
                "{who} needed {used} in the last round.",
                who=Who(home.seat),
                used=_used(setup, home),
            ),
        )
        for home in ended.finishers
    ]
    fewest = say("{who} needed the fewest.", who=listing(map(Who, ended.winners)))
    return [*steps, Step("MZ-28" if len(ended.winners) > 1 else "MZ-26", fewest)]


def question(position: Position, seat: int, kind: str) -> Question:
    who, dice = Who(seat), unspent(position)
    if kind == "roll":
        return Question(say("It is {who:#'s|your} turn to roll.", who=who))
    if kind == "bonus":
        return Question(say("{who} may take one free step.", who=who))
    if not dice:
        return Question(say("{who} {:has|have} spent every die.", who=who))
    return Question(say("{who} {:has|have} {faces} to drive with.", who=who, faces=colours(dice)))


def action(position: Position, seat: int, command: Message) -> Action:
    path = [command.space] if isinstance(command, pb.Step | pb.TakeBonus) else []
    return Action(label(position, command), path=path)


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.Step():
            paid = payment(setup.board.spaces[command.space].colour, command.tile)
            return say("Drive to {space} with {paid}", space=space_name(command.space), paid=paid)
        case pb.Drive():
            path = listing((space_name(step.space) for step in command.steps), "")
            return say("Drive {path} and stop" if command.stop else "Drive {path}", path=path)
        case pb.Stop():
            return say("Stop here")
        case pb.Reroll():
            return say("Use your extra roll on {dice}", dice=dice_named(command.dice))
        case pb.RollTurbo():
            return say("Roll two turbo dice")
        case pb.TakeBonus():
            return say("Take a bonus step to {space}", space=space_name(command.space))
        case pb.DeclineBonus():
            return say("Take no bonus step")
    return say("Roll the dice")
