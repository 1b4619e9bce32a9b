"""Facts and commands in words."""

from collections.abc import Iterable

from google.protobuf.message import Message

from turnlog.engine import Step, count, listing
from turnlog.games.monza.board import START
from turnlog.games.monza.cars import Setup, colour_name
from turnlog.monza.v1 import monza_pb2 as pb


def colours(faces: Iterable[int]) -> str:
    return listing(map(colour_name, faces))


def dice_named(indices: Iterable[int]) -> str:
    numbers = [f"#{index}" for index in sorted(indices)]
    return f"{'die' if len(numbers) == 1 else 'dice'} {listing(numbers)}"


def describe(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.CarPlaced():
            tiles = ", with six accelerator tiles and an extra roll" if fact.extra_roll else ""
            return f"Seat {fact.seat} puts the {colour_name(fact.colour)} car on the start{tiles}."
        case pb.RoundStarted():
            return f"Round {fact.round} begins."
        case pb.TurnStarted():
            return f"Seat {fact.seat} begins a turn."
        case pb.TurnSkipped():
            return f"Seat {fact.seat} has finished, and takes no turn."
        case pb.DiceRolled():
            return f"Seat {fact.seat} rolls {colours(fact.faces)}."
        case pb.DiceRerolled():
            return f"Seat {fact.seat} rerolls {dice_named(fact.dice)}: {colours(fact.faces)}."
        case pb.TurboRolled():
            return f"Seat {fact.seat} takes a turbo roll: {colours(fact.faces)}."
        case pb.CarStepped():
            paid = f"{colour_name(fact.colour)} {'die' if fact.HasField('die') else 'tile'}"
            return f"Seat {fact.seat} drives to {fact.space} with a {paid}."
        case pb.MoveEnded() if not fact.steps:
            return f"Seat {fact.seat} stays on {fact.space}."
        case pb.MoveEnded():
            left = f", with {count(fact.unused_dice, 'die', 'dice')} left" * bool(fact.unused_dice)
            return f"Seat {fact.seat} ends on {fact.space} after {count(fact.steps, 'step')}{left}."
        case pb.CarBumped():
            return f"Seat {fact.seat} is bumped from {fact.origin} back to {fact.path[-1]}."
        case pb.BonusOffered():
            colour = colour_name(fact.colour)
            last = "die" if setup.options.count_dice_only else "step"
            return f"The last {last} was {colour}, so seat {fact.seat} may take a bonus step."
        case pb.BonusTaken():
            return f"Seat {fact.seat} takes a bonus step to {fact.space}."
        case pb.BonusDeclined():
            return f"Seat {fact.seat} declines the bonus step."
        case pb.CarFinished() if setup.options.count_dice_only:
            return f"Seat {fact.seat} finishes, with {count(fact.count, 'die', 'dice')} this round."
        case pb.CarFinished():
            return f"Seat {fact.seat} finishes, with {count(fact.count, 'paid step')} this round."
        case pb.RaceEnded():
            home = count(len(fact.finishers), "car") if fact.finishers else "no car"
            return f"The race ends after round {fact.round}, with {home} home."
        case pb.TrophyTaken():
            return f"Seat {fact.seat} takes a trophy."
    return ""


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.CarBumped():
            return _bump(setup, fact)
        case pb.RaceEnded() if len(fact.finishers) > 1:
            return _tie_break(setup, fact)
    return []


def _bump(setup: Setup, bumped: pb.CarBumped) -> list[Step]:
    *skipped, end = bumped.path
    steps = [Step("MZ-20", f"Seat {bumped.mover}'s move ended on {bumped.origin}.")]
    for name in skipped:
        tyre = setup.board.spaces[name].is_tyre
        steps.append(
            Step("MZ-21", f"{name} has tyres.") if tyre else Step("MZ-20", f"{name} has a car.")
        )
    if end == START:
        return [
            *steps,
            Step("MZ-22", "The lane has no empty space behind, which leaves the start."),
        ]
    return [*steps, Step("MZ-20", f"{end} is the first empty space behind it in the lane.")]


def _counted(setup: Setup, home: pb.CarFinished) -> Step:
    if setup.options.count_dice_only:
        dice = count(home.count, "die", "dice")
        return Step("MZ-49", f"Seat {home.seat} used {dice} in the last round.")
    steps = count(home.count, "step")
    return Step("MZ-27", f"Seat {home.seat} paid for {steps} in the last round.")


def _tie_break(setup: Setup, ended: pb.RaceEnded) -> list[Step]:
    steps = [_counted(setup, home) for home in ended.finishers]
    if len(ended.winners) > 1:
        return [*steps, Step("MZ-28", f"Seats {listing(ended.winners)} share the lowest count.")]
    return [*steps, Step("MZ-26", f"Seat {ended.winners[0]} has the lowest count.")]


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.Step():
            colour = colour_name(setup.board.spaces[command.space].colour)
            return f"Drive to {command.space} with a {colour} {'tile' if command.tile else 'die'}"
        case pb.Drive():
            path = ", ".join(step.space + " (tile)" * step.tile for step in command.steps)
            return f"Drive {path}{' and stop' * command.stop}"
        case pb.Stop():
            return "Stop here"
        case pb.Reroll():
            return f"Use your extra roll on {dice_named(command.dice)}"
        case pb.RollTurbo():
            return "Roll two turbo dice"
        case pb.TakeBonus():
            return f"Take a bonus step to {command.space}"
        case pb.DeclineBonus():
            return "Take no bonus step"
    return "Roll the dice"
