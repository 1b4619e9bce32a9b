"""Facts, questions and commands in words."""

from google.protobuf.message import Message

from turnlog.engine import Question, Step, Who, count, listing, say
from turnlog.games.monopoly_go.players import Position, Setup, player
from turnlog.games.monopoly_go.presentation.names import (
    ATTACKS,
    IMAGES,
    SEAT_COLOURS,
    TILES,
    space_name,
)
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def duty_of(seat: int, duty: int, colour: str) -> str:
    if duty == pb.DUTY_COLOUR:
        return say("{who} must take one {colour} block.", who=Who(seat), colour=colour)
    if duty == pb.DUTY_BAG:
        return say("{who} must take a block of any colour.", who=Who(seat))
    return say("{who} must take a block of any colour, or choose an attack.", who=Who(seat))


def describe(setup: Setup, fact: Message) -> str:
    who = Who(getattr(fact, "seat", 0))
    return _of_turn(setup, fact, who) or _of_building(setup, fact, who) or _of_attack(fact, who)


def _of_turn(setup: Setup, fact: Message, who: Who) -> str:
    match fact:
        case pb.TrayFilled():
            return say(
                "The tray is filled with {blocks}.",
                blocks=count(sum(fact.blocks.values()), "block"),
            )
        case pb.PileShuffled():
            return say("A pile of {tiles} is shuffled.", tiles=count(len(fact.pile), "chance tile"))
        case pb.BoardTaken():
            words = "{who} {:takes|take} the {colour} board, on side {side}."
            return say(words, who=who, colour=SEAT_COLOURS[fact.colour], side=fact.side)
        case pb.StartRolled():
            words = "{who} {:rolls|roll} {faces} to see who starts."
            return say(words, who=listing(map(Who, fact.seats)), faces=listing(fact.faces))
        case pb.TurnStarted():
            return say("Turn {turn}: {who} {:has|have} the dice.", turn=fact.turn, who=who)
        case pb.DiceRolled():
            return say(
                "{who} {:rolls|roll} for everyone: {faces}.", who=who, faces=listing(fact.faces)
            )
        case pb.TokenMoved():
            words = "{who} {:moves|move} {spaces} to {place}."
            place = space_name(setup, fact.seat, fact.path[-1])
            return say(words, who=who, spaces=count(len(fact.path), "space"), place=place)
        case pb.SentToJail():
            return say("{who} {:goes|go} to jail.", who=who)
        case pb.FreedFromJail():
            return say("{who} {:sits|sit} out this roll in jail, and {:is|are} now free.", who=who)
        case pb.MatchWon():
            return say(
                "{who} {:completes|complete} a stack of four {colour} blocks.",
                who=who,
                colour=fact.colour,
            )
        case pb.TurnLimitReached():
            return say("Turn {turn} was the last, and nobody has won.", turn=fact.turn)
    return ""


def _of_building(setup: Setup, fact: Message, who: Who) -> str:
    match fact:
        case pb.TileDrawn():
            return say("{who} {:draws|draw} a {tile}.", who=who, tile=TILES[fact.tile])
        case pb.NoTileLeft():
            return say("There is no tile for {who} to draw.", who=who)
        case pb.TileUsed():
            return say("{who} {:uses|use} a {tile}.", who=who, tile=TILES[fact.tile])
        case pb.DutyGiven():
            return duty_of(fact.seat, fact.duty, fact.colour)
        case pb.DutyMissed():
            return say("{who} {:gets|get} no block: {reason}.", who=who, reason=_shortage(fact))
        case pb.BlockTaken():
            words = "{who} {:takes|take} one {colour} block, for a stack of {height}."
            return say(words, who=who, colour=fact.colour, height=fact.height)
        case pb.MarkerAdvanced():
            words = "{who:#'s|your} marker moves to {place} of {end}."
            return say(words, who=who, place=fact.position, end=setup.board.track_end)
        case pb.BuildingFinished():
            return say("{who} {:plays|play} no more tiles this turn.", who=who)
    return ""


def _shortage(missed: pb.DutyMissed) -> str:
    if missed.beaten_by:
        return say("{who} took the last one first", who=Who(missed.beaten_by))
    if missed.no_room:
        return say("there is no room for a {colour} stack", colour=missed.colour)
    if missed.colour:
        return say("the tray has no {colour} block", colour=missed.colour)
    return say("the tray has no colour that fits")


def _of_attack(fact: Message, who: Who) -> str:
    target, colour = Who(getattr(fact, "target", 0)), getattr(fact, "colour", "")
    match fact:
        case pb.AttackQueued():
            return say("{who} {:lines|line} up a {attack}.", who=who, attack=ATTACKS[fact.attack])
        case pb.AttackSkipped():
            return say(
                "{who:#'s|your} {attack} finds no block to attack.",
                who=who,
                attack=ATTACKS[fact.attack],
            )
        case pb.HeistStarted():
            return say("{who} {:tries|try} a heist on {target}.", who=who, target=target)
        case pb.DialSet() if fact.HasField("image"):
            return say("{who} {:sets|set} the dial to {image}.", who=who, image=IMAGES[fact.image])
        case pb.DialSet():
            return say("{who} {:sets|set} the dial in secret.", who=who)
        case pb.DialsRevealed() if fact.attacker_image == fact.target_image:
            words = "Both dials show {image}: {who:#'s|your} heist succeeds."
            return say(words, who=who, image=IMAGES[fact.target_image])
        case pb.DialsRevealed():
            images = listing([IMAGES[fact.attacker_image], IMAGES[fact.target_image]])
            return say(
                "The dials show {images}: {who:#'s|your} heist fails.", who=who, images=images
            )
        case pb.BlockStolen():
            words = (
                "{who} {:steals|steal} one {colour} block from {target}."
                if fact.kept
                else "{who} {:puts|put} one {colour} block from {target} back in the tray."
            )
            return say(words, who=who, colour=colour, target=target)
        case pb.ShutdownAimed():
            words = "{who} {:aims|aim} a shutdown at {target:#'s|your} {colour} stack."
            return say(words, who=who, target=target, colour=colour)
        case pb.ShutdownStopped():
            return say("The shield saves {who:#'s|your} {colour} block.", who=who, colour=colour)
        case pb.BlocksReturned():
            words = "{who} {:returns|return} {number} {colour} {number:block|blocks} to the tray."
            return say(words, who=who, number=fact.count, colour=colour)
        case pb.MegaShutdownDecided() if colour:
            return say("{who} {:calls|call} a mega shutdown on {colour}.", who=who, colour=colour)
        case pb.MegaShutdownDecided():
            return say("{who} {:declines|decline} the mega shutdown.", who=who)
    return ""


def explain(setup: Setup, fact: Message) -> list[Step]:
    match fact:
        case pb.TokenMoved() if 0 in fact.path[:-1]:
            return [Step("GO-11", say("Passing GO brings nothing."))]
        case pb.DutyMissed():
            rule = "GO-22" if fact.beaten_by else "GO-19" if fact.no_room else "GO-23"
            cause = Step(rule, say("No block can be taken: {reason}.", reason=_shortage(fact)))
            if fact.duty == pb.DUTY_BAG:
                return [
                    cause,
                    Step("GO-30", say("After a money bag, the marker stays where it is.")),
                ]
            return [cause, Step("GO-21", say("The marker moves up instead."))]
    return []


def question(position: Position, seat: int, kind: str) -> Question:
    state, own, who = position.state, player(position, seat), Who(seat)
    attacker, target = Who(state.attacker), Who(state.target)
    match kind:
        case "roll":
            text = say("It is {who:#'s|your} turn to roll for everyone.", who=who)
        case "tiles":
            text = say("{who} may play a tile now, or keep it for later.", who=who)
        case "heist_target":
            text = say("{who} may try a heist. On whom?", who=who)
        case "dial" if seat == state.attacker:
            words = "If {who} {:picks|pick} the same picture as {target}, the heist succeeds."
            text = say(words, who=who, target=target)
        case "dial":
            words = "If {who} {:picks|pick} a different picture from {attacker}, the heist fails."
            text = say(words, who=who, attacker=attacker)
        case "loot":
            text = say("{who} may take one of {target:#'s|your} blocks.", who=who, target=target)
        case "shutdown":
            text = say("{who} may send one of a rival's blocks back to the tray.", who=who)
        case "defence":
            words = "Only a shield can save {who:#'s|your} {colour} block from {attacker}."
            text = say(words, attacker=attacker, who=who, colour=state.threatened_colour)
        case "mega":
            text = say("{who} may wipe one colour from every rival's board.", who=who)
        case _:
            text = duty_of(seat, own.duty, own.duty_colour)
    return Question(text)


def label(setup: Setup, command: Message) -> str:
    target, colour = Who(getattr(command, "target", 0)), getattr(command, "colour", "")
    match command:
        case pb.TakeBlock():
            return say("Take one {colour} block", colour=colour)
        case pb.QueueAttack():
            return say("Line up a {attack}", attack=ATTACKS.get(command.attack, "?"))
        case pb.PlayTile(tile=pb.TILE_MR_MONOPOLY):
            return say("Play Mr. Monopoly, to move your marker up")
        case pb.PlayTile():
            return say("Play a GO button, for any block or an attack")
        case pb.FinishBuilding():
            return say("Keep your tiles for later")
        case pb.StartHeist():
            return say("Try a heist on {target}", target=target)
        case pb.SetDial():
            return say("Pick {image}", image=IMAGES[command.image % len(IMAGES)])
        case pb.SpinDial():
            return say("Pick at random")
        case pb.StealBlock():
            words = (
                "Steal one {colour} block"
                if command.keep
                else "Put one {colour} block back in the tray"
            )
            return say(words, colour=colour)
        case pb.ShutDown():
            return say(
                "Shut down one of {target:#'s|your} {colour} blocks", target=target, colour=colour
            )
        case pb.UseShield():
            return say("Use a shield")
        case pb.AllowShutdown():
            return say("Let the block go")
        case pb.CallMegaShutdown():
            return say("Call a mega shutdown on {colour}", colour=colour)
        case pb.DeclineMegaShutdown():
            return say("Call no mega shutdown")
    return say("Roll for everyone")
