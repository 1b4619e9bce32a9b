"""Asks the person at the terminal for a move."""

import json
from functools import reduce

from google.protobuf.message import Message

from turnlog.cli.input.parsing import parse_json
from turnlog.cli.output.terminal import one_line, say
from turnlog.engine import Invalid, copy_of
from turnlog.engine.game import AnyGame
from turnlog.engine.proto_dict import from_plain, to_plain
from turnlog.match.gameplay.envelope import envelopes
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Command, Resign
from turnlog.v1.match_pb2 import Bound, View

HELP = (
    "Type a number from the list, d for the default move, resign, or q to stop for now.",
    "For a move that the list has only an example of, type ?N to see move N as JSON, then",
    "type your own version of it. To propose something to the others, type undo, tie or call off.",
)
PROPOSALS = {
    "undo": log.PROPOSAL_KIND_TAKE_BACK,
    "tie": log.PROPOSAL_KIND_TIE,
    "call off": log.PROPOSAL_KIND_CALL_OFF,
}


class Quit(Exception):
    pass


def choose(game: AnyGame, view: View) -> Command | log.Proposed:
    wide = {bound.command_index for bound in view.bounds}
    for index, label in enumerate(view.legal_labels):
        say(f"{index + 1:>4}  {label}{' (you can change this)' if index in wide else ''}")
    while True:
        answer = _ask(f"Seat {view.seat}, your move (1-{len(view.legal_commands)}, or help): ")
        if answer.lower() in PROPOSALS:
            return log.Proposed(kind=PROPOSALS[answer.lower()])
        try:
            if command := _understand(game, view, answer):
                return command
        except Invalid as fault:
            say(f"That is not a command: {fault}")


def _understand(game: AnyGame, view: View, answer: str) -> Command | None:
    wrapper, numbers = envelopes(game), [str(n + 1) for n in range(len(view.legal_commands))]
    if answer in numbers or (not answer and len(numbers) == 1):
        index = int(answer or 1) - 1
        inner = copy_of(wrapper.open_command(view.legal_commands[index]))
        for bound in view.bounds:
            if bound.command_index == index:
                _ask_within(inner, bound)
        return wrapper.command(inner)
    if answer.lower() in ("d", "default"):
        return view.default_command
    if answer.lower() == "resign":
        return Command(resign=Resign())
    if answer.startswith("{"):
        return wrapper.wrap(from_plain(parse_json(answer), game.messages.Command()), Command())
    if answer.startswith("?") and answer[1:].strip() in numbers:
        say(json.dumps(to_plain(wrapper.unwrap(view.legal_commands[int(answer[1:]) - 1]))))
    else:
        say(*HELP)
    return None


def _ask_within(command: Message, bound: Bound) -> None:
    *outer, name = bound.field.split(".")
    holder = reduce(getattr, outer, command)
    title = bound.field.replace(".", " ").replace("_", " ")
    span = f"{bound.minimum} to {bound.maximum}"
    while answer := _ask(f"      {title} ({span}; Enter keeps {getattr(holder, name)}): "):
        if (
            answer.isdecimal()
            and len(answer) < 20
            and bound.minimum <= int(answer) <= bound.maximum
        ):
            setattr(holder, name, int(answer))
            return


def _ask(prompt: str) -> str:
    try:
        answer = input(one_line(prompt)).strip()
    except (EOFError, KeyboardInterrupt):
        say()
        raise Quit from None
    if answer.lower() in ("q", "quit", "exit"):
        raise Quit
    return answer
