"""Facts and commands in words."""

from google.protobuf.message import Message

from turnlog.engine import Step, count, enum_name, listing
from turnlog.games.monopoly_go.players import Setup
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

TILES = {
    pb.TILE_UNSPECIFIED: "face-down tile",
    pb.TILE_MONEY_BAG: "money bag",
    pb.TILE_SHIELD: "shield",
    pb.TILE_MR_MONOPOLY: "Mr. Monopoly",
    pb.TILE_GO_BUTTON: "GO button",
}


def space_name(setup: Setup, seat: int, space: int) -> str:
    word = setup.board.rings[seat][space]
    return "GO" if word == "go" else word.replace("_", " ")


def attack_name(attack: int) -> str:
    return enum_name(pb.Attack, attack)


def duty_words(duty: int, colour: str) -> str:
    if duty == pb.DUTY_COLOUR:
        return f"take one {colour} block"
    return "take any block" if duty == pb.DUTY_BAG else "take any block or choose an attack"


def describe(setup: Setup, fact: Message) -> str:
    return _of_turn(setup, fact) or _of_building(setup, fact) or _of_attack(fact)


def _of_turn(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.TrayFilled():
            return f"The tray is filled with {count(sum(fact.blocks.values()), 'block')}."
        case pb.PileShuffled():
            return f"A pile of {count(len(fact.pile), 'chance tile')} is shuffled."
        case pb.BoardTaken():
            colour = enum_name(pb.SeatColour, fact.colour)
            return f"Seat {fact.seat} takes the {colour} board, on side {fact.side}."
        case pb.StartRolled():
            return f"Seats {listing(fact.seats)} roll {listing(fact.faces)} to see who starts."
        case pb.TurnStarted():
            return f"Turn {fact.turn} begins, with seat {fact.seat} as the roller."
        case pb.DiceRolled():
            return f"Seat {fact.seat} rolls for everyone: {listing(fact.faces)}."
        case pb.TokenMoved():
            space = f"{space_name(setup, fact.seat, fact.path[-1])} (space {fact.path[-1]})"
            return f"Seat {fact.seat} moves {len(fact.path)} to {space}."
        case pb.SentToJail():
            return f"Seat {fact.seat} goes to jail."
        case pb.FreedFromJail():
            return f"Seat {fact.seat} sits out this roll in jail, and is now free."
        case pb.MatchWon():
            return f"Seat {fact.seat} completes a stack of four {fact.colour} blocks."
        case pb.TurnLimitReached():
            return f"Turn {fact.turn} was the last, and nobody has won."
    return ""


def _of_building(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.TileDrawn():
            return f"Seat {fact.seat} draws a {TILES[fact.tile]}."
        case pb.NoTileLeft():
            return f"There is no tile for seat {fact.seat} to draw."
        case pb.TileUsed():
            return f"Seat {fact.seat} uses a {TILES[fact.tile]}."
        case pb.DutyGiven():
            return f"Seat {fact.seat} must {duty_words(fact.duty, fact.colour)}."
        case pb.DutyMissed():
            return f"Seat {fact.seat} gets no block: {_shortage(fact)}."
        case pb.BlockTaken():
            return f"Seat {fact.seat} takes one {fact.colour} block, for a stack of {fact.height}."
        case pb.MarkerAdvanced():
            return f"Seat {fact.seat}'s marker moves to {fact.position} of {setup.board.track_end}."
        case pb.BuildingFinished():
            return f"Seat {fact.seat} keeps its tiles for later."
    return ""


def _shortage(missed: pb.DutyMissed) -> str:
    if missed.beaten_by:
        return f"seat {missed.beaten_by} took the last one first"
    if missed.no_room:
        return f"it has no room for {missed.colour}"
    return f"the tray has no {missed.colour or 'colour that fits'}"


def _of_attack(fact: Message) -> str:
    match fact:
        case pb.AttackQueued():
            return f"Seat {fact.seat} lines up a {attack_name(fact.attack)}."
        case pb.AttackSkipped():
            return f"Seat {fact.seat}'s {attack_name(fact.attack)} finds no block to attack."
        case pb.HeistStarted():
            return f"Seat {fact.seat} tries a heist on seat {fact.target}."
        case pb.DialSet():
            image = f"to image {fact.image}" if fact.HasField("image") else "in secret"
            return f"Seat {fact.seat} sets its dial {image}."
        case pb.DialsRevealed():
            result = "succeeds" if fact.attacker_image == fact.target_image else "fails"
            images = f"{fact.attacker_image} and {fact.target_image}"
            return f"The dials show {images}: seat {fact.seat}'s heist {result}."
        case pb.BlockStolen():
            fate = "keeps it" if fact.kept else "puts it in the tray"
            loot = f"one {fact.colour} block from seat {fact.target}"
            return f"Seat {fact.seat} steals {loot} and {fate}."
        case pb.ShutdownAimed():
            return f"Seat {fact.seat} aims a shutdown at seat {fact.target}'s {fact.colour} stack."
        case pb.ShutdownStopped():
            return f"The shield saves seat {fact.seat}'s {fact.colour} block."
        case pb.BlocksReturned():
            blocks = count(fact.count, f"{fact.colour} block")
            return f"Seat {fact.seat} returns {blocks} to the tray."
        case pb.MegaShutdownDecided() if fact.colour:
            return f"Seat {fact.seat} calls a mega shutdown on {fact.colour}."
        case pb.MegaShutdownDecided():
            return f"Seat {fact.seat} declines its mega shutdown."
    return ""


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.TokenMoved() if 0 in fact.path[:-1]:
            size, die = len(setup.board.rings[fact.seat]), len(fact.path)
            return [
                Step("GO-10", f"{fact.origin} + {die} on a ring of {size} is {fact.path[-1]}."),
                Step("GO-11", "Passing GO brings nothing."),
            ]
        case pb.DutyMissed():
            rule = "GO-22" if fact.beaten_by else "GO-19" if fact.no_room else "GO-23"
            cause = Step(rule, f"The duty cannot be met: {_shortage(fact)}.")
            if fact.duty == pb.DUTY_BAG:
                return [cause, Step("GO-30", "An unmet money bag leaves the marker where it is.")]
            return [cause, Step("GO-21", "An unmet colour duty advances the marker instead.")]
    return []


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.TakeBlock():
            return f"Take one {command.colour} block"
        case pb.QueueAttack():
            return f"Line up a {attack_name(command.attack)}"
        case pb.PlayTile():
            does = "advance your marker" if command.tile == pb.TILE_MR_MONOPOLY else "as if on GO"
            return f"Play a {TILES[command.tile]} ({does})"
        case pb.FinishBuilding():
            return "Keep your tiles for later"
        case pb.StartHeist():
            return f"Try a heist on seat {command.target}"
        case pb.SetDial():
            return f"Set your dial to image {command.image}"
        case pb.SpinDial():
            return "Set your dial at random"
        case pb.StealBlock():
            fate = "keep it" if command.keep else "put it in the tray"
            return f"Steal one {command.colour} block and {fate}"
        case pb.ShutDown():
            return f"Shut down one of seat {command.target}'s {command.colour} blocks"
        case pb.UseShield():
            return "Use a shield"
        case pb.AllowShutdown():
            return "Let the block go"
        case pb.CallMegaShutdown():
            return f"Call a mega shutdown on {command.colour}"
        case pb.DeclineMegaShutdown():
            return "Call no mega shutdown"
    return "Roll for everyone"
