"""The ways in which the referee says no."""

from functools import cached_property
from traceback import extract_tb

from turnlog.engine.text import is_plain
from turnlog.engine.words import say

MAX_NAME = 60


class Refusal(Exception):
    """A rule forbids a well-formed command. The message is for the player who sent it.

    With `values`, the message is a template, as for `say`.
    """

    def __init__(self, rule: str, message: str, **values: object) -> None:
        super().__init__(rule, message)
        self.rule = rule
        self._values = values

    @cached_property
    def message(self) -> str:
        """Worded only when it is read, since `legal` may make many that nobody does."""
        template: str = self.args[1]
        return say(template, **self._values) if self._values else template

    def __str__(self) -> str:
        return f"{self.message} ({self.rule})"


class Invalid(ValueError):
    """Input that is wrong whatever the state of play: options, a board, a position, a request."""

    def __init__(self, place: str, reason: str) -> None:
        super().__init__(place, reason)
        self.place = place
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}" if self.place else self.reason

    def within(self, outer: str) -> "Invalid":
        return Invalid(f"{outer}.{self.place}" if self.place else outer, self.reason)


class Unsupported(Exception):
    """A match needs a game, or a version of it, that is not installed."""


class GameFault(Exception):
    """A game's own code failed. The message never quotes values, which may be secrets."""

    @classmethod
    def caused_by(cls, game: str, error: Exception) -> "GameFault":
        frames = extract_tb(error.__traceback__)
        where = f" in {frames[-1].name}, line {frames[-1].lineno}" if frames else ""
        return cls(f"The code of {game} raised {type(error).__name__}{where}.")


class game_code:
    """Turns whatever a game's code raises by mistake into a GameFault."""

    __slots__ = ("_game",)  # Every move enters several, and a generator costs four times as much.

    def __init__(self, game: str) -> None:
        self._game = game

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, Refusal | Invalid | GameFault):
            raise GameFault.caused_by(self._game, error) from error


def require(holds: object, place: str, reason: str) -> None:
    """Raise Invalid, naming the field at fault, unless `holds` is true."""
    if not holds:
        raise Invalid(place, reason)


def require_range(value: int, low: int, high: int, place: str) -> None:
    if not low <= value <= high:
        raise Invalid(place, f"must be from {low:,} to {high:,}, not {value:,}")


def require_name(name: str, place: str) -> None:
    """A name on a board is short, printable text, since it goes into sentences and terminals."""
    require(name.strip(), place, "must not be empty")
    require(len(name) <= MAX_NAME, place, f"must be at most {MAX_NAME} characters")
    require(is_plain(name), place, "must hold no control characters")
