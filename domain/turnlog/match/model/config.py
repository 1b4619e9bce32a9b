"""The settings that a match's first entry fixes for good."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from google.protobuf.message import Message

from turnlog.engine.errors import require, require_range
from turnlog.engine.game import AnyGame, AnySetup, Game
from turnlog.engine.proto_dict import require_known
from turnlog.engine.table import Position, copy_of
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import check_position, complete_options, set_up
from turnlog.match.gameplay.results import Teams, teams_of
from turnlog.match.gameplay.versions import ENGINE_VERSION, GeneralRules, game_rules
from turnlog.match.model.seat_terms import PROPOSAL_LIMIT, check_seat_terms
from turnlog.match.model.seating import renumbered
from turnlog.match.model.times import DAY, millis, require_duration, set_millis
from turnlog.v1.log_pb2 import PROPOSAL_KIND_TAKE_BACK, Created, Opening

LOBBY_TIMEOUT = 7 * DAY
START_TIMEOUT = 120_000
IDLE_TIMEOUT = 30 * DAY
ENTRY_LIMIT = 200_000
MAX_TIMEOUTS = 3
MAX_SCRIPT = 10_000
_FIRST_GENERAL_RULES = GeneralRules.for_version(1)


@dataclass(frozen=True, slots=True)
class MatchConfig:
    game: AnyGame
    """The game's rules at the version that the match pins."""
    setup: AnySetup
    serialised: bytes
    settings: Created
    """`created` without its options. A parsed board would be half of a live match's memory."""
    opening: Opening
    clocked: bool
    idle_timeout: int
    entry_limit: int
    script: tuple[int, ...]
    """These four repeat what every command would otherwise read out of the messages."""
    general: GeneralRules = _FIRST_GENERAL_RULES
    interruptible: bool = False
    """Whether the game has interruptions, and the general rules heed them (GEN-21)."""
    has_offers: bool = False
    """Whether the game has offers, and the general rules list them in each header."""
    takes_back: bool = False
    dropped_seats: tuple[int, ...] = ()
    """By their numbers in the lobby. All else here is then for the seats that stayed."""

    @classmethod
    def of(cls, game: AnyGame, created: Created, opening: Opening) -> "MatchConfig":
        game = game_rules(game, created.rules_version)
        general = GeneralRules.for_version(created.engine_version)
        options = envelopes(game).unwrap(created.options)
        setup = set_up(game, options, created.seats, created.rules_version)
        limits = millis(created.idle_timeout), created.entry_limit
        clocked = created.HasField("clock")
        settings = copy_of(created)
        settings.ClearField("options")
        # A message keeps the memory of a cleared field, and a copy of it does not.
        kept = created.SerializeToString(), copy_of(settings)
        interrupts = type(game).interruption is not Game.interruption
        offers = type(game).offered is not Game.offered and general.has_seat_choices
        takes_back = PROPOSAL_KIND_TAKE_BACK in created.allowed_proposals
        switches = interrupts and general.heeds_interruptions, offers, takes_back
        return cls(
            game, setup, *kept, opening, clocked, *limits, tuple(opening.script), general, *switches
        )

    @property
    def created(self) -> Created:
        return Created.FromString(self.serialised)

    @property
    def start_timeout(self) -> int:
        return millis(self.settings.start_timeout) or START_TIMEOUT

    @property
    def teams(self) -> Teams:
        return teams_of(self.game, self.setup, self.general)

    def without_seats(self, dropped: Sequence[int]) -> "MatchConfig":
        """The settings for the seats that stay (GEN-25). Raises Invalid if they cannot play."""
        if not dropped:
            return self
        created, options = self.created, copy_of(self.setup.options)
        created.seats -= len(dropped)
        created.host_seat = renumbered(created.host_seat, dropped)
        for field, value in options.ListFields():
            if field.name in self.game.seat_options and field.is_repeated:
                for seat in sorted(dropped, reverse=True):
                    del value[seat - 1 : seat]
            elif field.name in self.game.seat_options:
                setattr(options, field.name, renumbered(value, dropped))
        envelopes(self.game).wrap(options, created.options)
        config = MatchConfig.of(self.game, created, self.opening)
        return replace(config, dropped_seats=tuple(dropped))

    def starting_state(self) -> Message:
        """The given position, or the empty state that the game's setup will fill."""
        return copy_of(envelopes(self.game).unwrap(self.opening.position))  # type: ignore[no-any-return]

    def check(self) -> None:
        """Refuse settings under which no match can be played."""
        created, opening = self.created, self.opening
        require_known(copy_of(created), "match")
        require(len(created.seed_commitment) == 32, "seed_commitment", "must be 32 bytes")
        require(created.entry_limit > 0, "entry_limit", "must be positive")
        for name in ("lobby_timeout", "idle_timeout"):
            require(require_duration(getattr(created, name), name), name, "must not be 0")
        if created.signed_play or created.HasField("start_timeout"):
            require(self.general.marks_draws, "signed_play", "needs version 3 of the general rules")
            require_duration(created.start_timeout, "start_timeout")
        if self.clocked:
            _check_clock(created, self.general)
        require(created.scripted or not opening.script, "script", "needs a scripted match")
        require(len(opening.script) <= MAX_SCRIPT, "script", f"holds at most {MAX_SCRIPT:,} faces")
        for face in opening.script:
            require_range(face, 1, self.game.die_sides, "script")
        resigned = tuple(created.resigned_seats)
        require(
            created.from_position == opening.HasField("position")
            and (created.from_position or not resigned)
            and len(set(resigned) & set(self.setup.all_seats)) == len(resigned),
            "position",
            "does not agree with the match's public terms",
        )
        check_seat_terms(self.game, self.general, created)
        if created.from_position:
            check_position(
                self.game, Position(self.setup, self.starting_state(), resigned), self.general
            )


def _check_clock(created: Created, general: GeneralRules) -> None:
    clock = created.clock
    per_decision, per_turn, bank, _, vacation = (
        require_duration(getattr(clock, name), f"clock.{name}")
        for name in ("per_decision", "per_turn", "bank", "increment", "vacation")
    )
    require(per_decision or per_turn or bank, "clock", "needs per_decision, per_turn or a bank")
    require(not (per_decision and per_turn), "clock.per_turn", "cannot be set with per_decision")
    if per_turn or vacation:
        place = "clock.per_turn" if per_turn else "clock.vacation"
        require(general.has_slow_games, place, "needs version 3 of the general rules")
    require_range(clock.max_timeouts, 1, 1_000_000, "clock.max_timeouts")


def new_config(
    game: AnyGame, wanted: Created, opening: Opening, seed_commitment: bytes
) -> MatchConfig:
    """Complete what a caller asked for with the latest versions and the defaults, and check it."""
    created = copy_of(wanted)
    created.game = game.id
    created.rules_version = wanted.rules_version or game.rules_version
    created.engine_version = wanted.engine_version or ENGINE_VERSION
    require_range(created.rules_version, 1, game.rules_version, "rules_version")
    require_range(created.engine_version, 1, ENGINE_VERSION, "engine_version")
    game = game_rules(game, created.rules_version)
    wrapper = envelopes(game)
    created.seed_commitment = seed_commitment
    created.from_position = opening.HasField("position")
    created.entry_limit = wanted.entry_limit or ENTRY_LIMIT
    wrapper.wrap(complete_options(game, wrapper.unwrap(wanted.options)), created.options)
    for name, default in (("lobby_timeout", LOBBY_TIMEOUT), ("idle_timeout", IDLE_TIMEOUT)):
        if not getattr(created, name).ByteSize():
            set_millis(getattr(created, name), default)
    if created.HasField("clock") and not created.clock.max_timeouts:
        created.clock.max_timeouts = MAX_TIMEOUTS
    if created.allowed_proposals and not created.proposal_limit:
        created.proposal_limit = PROPOSAL_LIMIT
    config = MatchConfig.of(game, created, opening)
    config.check()
    return config
