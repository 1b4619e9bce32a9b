"""Finds the rules that judge a match, by the versions that its first entry pins."""

from dataclasses import dataclass, replace

from turnlog.engine.errors import Unsupported, game_code
from turnlog.engine.game import AnyGame


@dataclass(frozen=True, slots=True)
class GeneralRules:
    """One version of the general rules, with a switch for each point on which versions differ."""

    version: int
    only_answers_end_timeouts: bool = False
    """Otherwise anything that a seat sends ends its run of timeouts (GEN-13)."""
    joint_forfeits: bool = False
    """Otherwise seats that share their last deadline forfeit one by one (GEN-13)."""
    credits_expiries: bool = False
    """Otherwise only a match's clock gets downtime back (GEN-15)."""
    heeds_interruptions: bool = False
    """GEN-21."""
    keeps_settled_wins: bool = False
    """GEN-22."""
    calls_off_on_fault: bool = False
    """GEN-23."""
    has_seat_choices: bool = False
    """GEN-25 to GEN-29, and the terms and header fields that go with them."""
    records_callers: bool = False
    """Whether headers say whose token caused them."""
    has_teams: bool = False
    """GEN-38. Otherwise each seat plays for itself, whatever its game declares."""
    has_scores: bool = False
    """GEN-39."""
    silence_forfeits: bool = False
    """GEN-40. Otherwise a match without a clock is abandoned, some time after its last entry."""
    bots_wait: bool = False
    """GEN-41."""
    guards_staff_pauses: bool = False
    """Whether a verifier holds the operator to who may end a pause (GEN-5)."""
    omits_request_ids: bool = False
    marks_draws: bool = False
    """Version 3 of signed play: GEN-35, GEN-36, GEN-43 and GEN-44."""
    has_slow_games: bool = False
    """GEN-45 to GEN-48."""
    players_carry_on: bool = False
    """Whether players may start without their host (GEN-25), and agree on a rematch (GEN-30)."""

    @staticmethod
    def for_version(version: int) -> "GeneralRules":
        _require_known("the general rules", version, ENGINE_VERSION)
        return _GENERAL_RULES[version - 1]


_SECOND = GeneralRules(
    version=2,
    only_answers_end_timeouts=True,
    joint_forfeits=True,
    credits_expiries=True,
    heeds_interruptions=True,
    keeps_settled_wins=True,
    calls_off_on_fault=True,
    has_seat_choices=True,
    records_callers=True,
    has_teams=True,
    has_scores=True,
)
_THIRD = replace(
    _SECOND,
    version=3,
    silence_forfeits=True,
    bots_wait=True,
    guards_staff_pauses=True,
    omits_request_ids=True,
    marks_draws=True,
    has_slow_games=True,
    players_carry_on=True,
)
_GENERAL_RULES = (GeneralRules(version=1), _SECOND, _THIRD)

ENGINE_VERSION = len(_GENERAL_RULES)
LATEST = _GENERAL_RULES[-1]

_game_rules: dict[tuple[AnyGame, int], AnyGame] = {}


def game_rules(game: AnyGame, version: int) -> AnyGame:
    """The game's rules at a version.

    Prepared boards and envelopes are cached by game object, so every match of a version gets the
    same object, even if `for_version` makes a new one at each call.
    """
    if (game, version) not in _game_rules:
        if is_plugin(game) and version > game.rules_version:
            raise Unsupported(
                f"The match is played by version {version} of {game.name}'s rules, and the "
                f"plug-in {game.id} here is older: it knows versions up to {game.rules_version}. "
                "Upgrade that plug-in."
            )
        _require_known(f"{game.name}'s rules", version, game.rules_version)
        with game_code(game.id):
            rules = _game_rules.setdefault((game, version), game.for_version(version))
        _game_rules[rules, version] = rules
    return _game_rules[game, version]


def is_plugin(game: AnyGame) -> bool:
    """Whether its code comes from another package than turnlog."""
    return not type(game).__module__.startswith("turnlog.games.")


def _require_known(what: str, version: int, latest: int) -> None:
    if not 1 <= version <= latest:
        raise Unsupported(
            f"The match is played by version {version} of {what}, and this release knows "
            f"versions up to {latest}. Upgrade turnlog."
        )
