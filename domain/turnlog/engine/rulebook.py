"""A game's rules in words: the one source of GetGame, `turnlog rules` and the docs."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Rule:
    id: str
    text: str
    section: str = ""
    ruling: bool = False
    """True if turnlog decided it: the box is silent or unclear, or allows more than turnlog."""


@dataclass(frozen=True)
class DecisionKind:
    asks: str
    default: str


@dataclass(frozen=True)
class OptionField:
    """How a form asks for one option."""

    label: str
    help: str = ""
    minimum: int = 0
    maximum: int = 0
    default: int = 0
    """For a number: the value that leaving it unset stands for."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Labels, by the values as an options file has them. The first is the default."""


@dataclass(frozen=True)
class Rulebook:
    summary: str
    rules: Mapping[str, Rule]
    decisions: Mapping[str, DecisionKind] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    secrets: str = ""
    """What is hidden from whom."""
    standing: str = ""
    """The measure of who leads."""
    stand_ins: str = ""
    """Which data is turnlog's own and not the publisher's."""
    how_to_play: Sequence[str] = ()
    """A few short paragraphs for someone who has never played."""
    form: Mapping[str, OptionField] = field(default_factory=dict)
    """By option. Without any, the form has each yes-or-no, number and enum under its own name."""

    @classmethod
    def parse(cls, toml: str) -> "Rulebook":
        data = tomllib.loads(toml)
        rulings = set(data.pop("rulings", ()))
        rules = {
            rule_id: Rule(rule_id, text, section, rule_id in rulings)
            for section, texts in data.pop("rules").items()
            for rule_id, text in texts.items()
        }
        if unknown := rulings - rules.keys():
            raise ValueError(f"`rulings` names rules that do not exist: {sorted(unknown)}")
        decisions = {kind: DecisionKind(**row) for kind, row in data.pop("decisions", {}).items()}
        form = {name: OptionField(**row) for name, row in data.pop("form", {}).items()}
        return cls(rules=rules, decisions=decisions, form=form, **data)

    @classmethod
    def beside(cls, module_file: str) -> "Rulebook":
        """Read the rulebook.toml in the folder of a game's module."""
        return cls.parse(Path(module_file).with_name("rulebook.toml").read_text("utf-8"))


GENERAL = Rulebook.beside(__file__)
