"""A game's rules in words: the one source of GetGame, `turnlog rules` and the docs."""

import tomllib
from collections.abc import Mapping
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
        return cls(rules=rules, decisions=decisions, **data)

    @classmethod
    def beside(cls, module_file: str) -> "Rulebook":
        """Read the rulebook.toml in the folder of a game's module."""
        return cls.parse(Path(module_file).with_name("rulebook.toml").read_text("utf-8"))


GENERAL = Rulebook.beside(__file__)
