"""Asks the person at the terminal for a move."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from turnlog.cli.files.parsing import parse_json
from turnlog.cli.output.screen import Screen
from turnlog.cli.play.forms import fill_in, whole_number
from turnlog.cli.play.prompts import Back, ask, confirm, meant_by
from turnlog.engine import Invalid, listing, say
from turnlog.engine.game import AnyGame
from turnlog.engine.proto_dict import from_plain, to_plain
from turnlog.engine.words import template
from turnlog.match.gameplay.envelope import envelopes
from turnlog.v1 import log_pb2 as log
from turnlog.v1.display_pb2 import Form
from turnlog.v1.envelope_pb2 import Command, Resign
from turnlog.v1.match_pb2 import View

HELP = (
    template(
        "Type a move's number, or some of its words, such as roll or bid 50. A move that ends "
        "in … asks for more, and back leaves it."
    ),
    template(
        "Type d for the default move, resign to give up, or q to stop for now. To propose "
        "something to the others, type undo, tie or call off."
    ),
    template("?N shows move N as JSON, and a move may be typed as JSON too."),
)
PROPOSALS = {
    "undo": log.PROPOSAL_KIND_TAKE_BACK,
    "tie": log.PROPOSAL_KIND_TIE,
    "call off": log.PROPOSAL_KIND_CALL_OFF,
}


class Item(NamedTuple):
    label: str
    command: Command
    form: Form | None = None
    confirmation: str = ""


def items_of(view: View) -> list[Item]:
    """The legal moves. A form takes the place of its first example, and the others are left out."""
    legal = zip(view.actions, view.legal_commands, strict=True)
    items = dict(enumerate(Item(each.label, move, None, each.confirmation) for each, move in legal))
    forms = []
    for form in view.forms:
        for index in form.covered_commands:
            items.pop(index, None)
        place = min(form.covered_commands, default=len(view.legal_commands))
        forms.append((place, Item(f"{form.title}…", form.command, form)))
    return [item for _, item in sorted([*items.items(), *forms], key=lambda placed: placed[0])]


class Menu:
    def __init__(self, screen: Screen, game: AnyGame, view: View) -> None:
        self._screen, self._game, self._view = screen, game, view
        self._items = items_of(view)
        self._numbered = {str(number): item for number, item in enumerate(self._items, start=1)}

    def choose(self) -> Command | log.Proposed:
        while True:
            self._put_question()
            self._list(range(len(self._items)))
            with suppress(Back):
                return self._ask()

    def _put_question(self) -> None:
        for question in self._view.questions:
            if question.seat == self._view.seat:
                self._screen.write(question.text)
                facts = (
                    say("{name}: {value}", name=f.label, value=f.value) for f in question.card.facts
                )
                for line in filter(None, (listing(facts, ""), question.card.text)):
                    self._screen.write(line, "  ")

    def _list(self, indexes: Iterable[int]) -> None:
        for index in indexes:
            self._screen.write(self._items[index].label, f"{index + 1:>4}  ")

    def _ask(self) -> Command | log.Proposed:
        while True:
            answer = ask(say("Your move (1-{last}, or help): ", last=len(self._items)))
            if answer.lower() in PROPOSALS:
                return log.Proposed(kind=PROPOSALS[answer.lower()])
            try:
                if command := self._understand(answer):
                    return command
            except Invalid as fault:
                self._screen.write(say("That is not a command: {reason}", reason=str(fault)))

    def _understand(self, answer: str) -> Command | None:
        wrapper = envelopes(self._game)
        if item := self._numbered.get(answer or ("1" if len(self._items) == 1 else "")):
            return self._made(item)
        if answer.lower() in ("d", "default"):
            return self._view.default_command
        if answer.lower() == "resign":
            return Command(resign=Resign())
        if answer.startswith("{"):
            command = from_plain(parse_json(answer), self._game.messages.Command())
            return wrapper.wrap(command, Command())
        if answer.startswith("?") and (item := self._numbered.get(answer[1:].strip())):
            print(json.dumps(to_plain(wrapper.unwrap(item.command))))
            return None
        return self._by_words(answer)

    def _by_words(self, answer: str) -> Command | None:
        labels = [item.label for item in self._items]
        words, _, last = answer.rpartition(" ")
        if whole_number(last) is not None:
            forms = [self._items[i] for i in meant_by(words, labels) if self._items[i].form]
            if len(forms) == 1 and not meant_by(answer, labels):
                return self._made(forms[0], last)
        # A bare number that is not in the list is a slip, even if some label has it as a price.
        found = [] if answer.isdecimal() or answer.lower() == "help" else meant_by(answer, labels)
        if len(found) == 1:
            return self._made(self._items[found[0]])
        if found:
            self._screen.write(say("Which of these?"))
            self._list(found)
        else:
            for paragraph in HELP:
                self._screen.write(say(paragraph))
        return None

    def _made(self, item: Item, typed: str = "") -> Command:
        if item.confirmation:
            confirm(item.confirmation)
        return fill_in(self._screen, item.form, typed) if item.form else item.command
