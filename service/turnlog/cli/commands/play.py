"""`turnlog play`: a match in the terminal, through a server, against bots on this side."""

import secrets
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

from babel import default_locale

from turnlog.cli.arguments import Args, Commands, command, number
from turnlog.cli.arguments.language import add_locale, language_of
from turnlog.cli.files.options_file import add_options, load_options
from turnlog.cli.output.screen import Screen
from turnlog.cli.output.terminal import print_lines
from turnlog.cli.play.moves_menu import PROPOSALS, Menu
from turnlog.cli.play.prompts import Quit
from turnlog.cli.sources.connection import add_connection, connected, folder_of, named_server
from turnlog.client import Client, InvalidRequest, RuleRefused
from turnlog.common.folder import PUBLIC_KEY
from turnlog.engine import Position, Who, require, require_range, say
from turnlog.engine.game import AnyGame, AnyPosition
from turnlog.engine.words import Reader, current_reader, reading
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.config import MatchConfig
from turnlog.match.model.seat_terms import MAX_PROPOSAL_LIMIT, has_take_backs
from turnlog.match.narration import tell
from turnlog.registry import installed_games
from turnlog.server import data_folder
from turnlog.v1.display_pb2 import Display
from turnlog.v1.envelope_pb2 import Command, Options
from turnlog.v1.log_pb2 import MATCH_STATUS_RUNNING, PROPOSAL_KIND_TAKE_BACK, Opening, Proposed
from turnlog.v1.match_pb2 import Match, View


def add_commands(commands: Commands) -> None:
    parser = command(commands, "play", run, "play a match in the terminal, against bots")
    parser.add_argument("game", metavar="GAME")
    parser.add_argument("--players", type=number(1), metavar="N", help="default: the fewest")
    parser.add_argument("--seat", type=number(1), metavar="N", help="yours; default: 1")
    parser.add_argument("--auto", action="store_true", help="let a bot play your seat too")
    parser.add_argument("--resume", metavar="MATCH", help="go on with a match that you stopped")
    add_locale(parser, "the system's")
    add_options(parser)
    add_connection(parser)


def run(args: Args) -> None:
    game = installed_games()[args.game]
    seats = args.players or game.seats[0]
    options = envelopes(game).wrap(load_options(game, args.options, seats), Options())
    if not args.resume:
        args.seat = args.seat or 1
        require_range(args.seat, 1, seats, "--seat")
    is_served = bool(named_server(args)) or data_folder.is_locked(folder_of(args))
    language = language_of(args, default_locale("LC_MESSAGES"))
    with connected(args, writes=True, may_create=not args.resume, locale=language.tag) as client:
        if args.resume:
            match = client.get_match(match_id=args.resume).match
            require(match.game == game.id, "--resume", f"that is a match of {match.game}")
            args.seat = args.seat or _terminal_seat(match) or client.get_caller().seat
            require(args.seat, "--seat", "is required, since the match was not begun in a terminal")
            require_range(args.seat, 1, len(match.seats), "--seat")
            taken_over = [seat.seat for seat in match.seats if seat.bot and seat.player_seq]
            if args.seat in taken_over and not match.HasField("result"):
                client.reclaim_seat(match_id=match.match_id, seat=args.seat)
        else:
            match = _new_match(client, game, seats, options, args.seat)
        session = Session(client, game, match, args.seat, is_served=is_served)
        with suppress(Quit, KeyboardInterrupt), reading(Reader(language, args.seat)):
            session.play(auto=args.auto)
    with reading(Reader(language)):
        _print_next_steps(args, match.match_id, session)


def _player_id(seat: int, own: int) -> str:
    return "you" if seat == own else f"bot-{seat}"


def _terminal_seat(match: Match) -> int:
    """The person's seat if `turnlog play` began the match, or else 0."""
    own = next((seat.seat for seat in match.seats if seat.player_id == "you"), 0)
    return own if all(s.player_id == _player_id(s.seat, own) for s in match.seats) else 0


def _new_match(client: Client, game: AnyGame, seats: int, options: Options, own: int) -> Match:
    kinds = [k for k in PROPOSALS.values() if k != PROPOSAL_KIND_TAKE_BACK or has_take_backs(game)]
    match_id = client.create_match(
        game=game.id,
        seats=seats,
        options=options,
        allowed_proposals=kinds,
        proposal_limit=MAX_PROPOSAL_LIMIT,
    ).match.match_id
    for seat in range(1, seats + 1):
        player = _player_id(seat, own)
        entropy = secrets.token_bytes(16)
        client.join_match(match_id=match_id, seat=seat, player_id=player, entropy=entropy)
    return client.start_match(match_id=match_id).match


class Session:
    def __init__(
        self, client: Client, game: AnyGame, match: Match, seat: int, *, is_served: bool
    ) -> None:
        self._client = client
        self._match_id = match.match_id
        self._seat = seat
        self._is_served = is_served
        person = _terminal_seat(match)
        self._bots = {each.seat for each in match.seats if person} - {person, seat}
        """The seats that this side plays. Any other is a person's, or the server's own bot's."""
        self._servers_bots = {each.seat for each in match.seats if each.bot}
        self._config = MatchConfig.of(game, match.terms, Opening())
        self._game = self._config.game
        self._screen = Screen(self._game, seat)
        self._rng = Random()
        self.told = 0
        self.is_over = False

    def play(self, *, auto: bool) -> None:
        self._screen.write(
            say(
                "{game}, match {id}. You are seat {seat}.",
                game=self._game.name,
                id=self._match_id,
                seat=self._seat,
            )
        )
        display = Display(locale=current_reader().language.tag, forms=True, questions=True)
        while True:
            view = self._view(self._seat, with_text=True, display=display)
            self._tell_news(view.seq)
            if view.status != MATCH_STATUS_RUNNING:
                self.is_over = view.HasField("result")
                self._show(view)
                return
            awaited = [decision.seat for decision in view.awaited]
            if self._seat in awaited and not auto:
                self._show(view)
                print_lines()
                self._move_own_seat(view)
            elif ours := [seat for seat in awaited if seat in (self._seat, *self._bots)]:
                self._move_bot(ours[0])
            elif self._is_served or self._servers_bots.intersection(awaited):
                self._wait(view.seq, awaited)
            else:
                self._screen.write(
                    say(
                        "No server is running, so {who} cannot connect to move.",
                        who=Who(awaited[0]),
                    )
                )
                return

    def _wait(self, seq: int, awaited: list[int]) -> None:
        if not self._servers_bots.intersection(awaited):
            self._screen.write(
                say("Waiting for {who}. Ctrl-C stops, and the match goes on.", who=Who(awaited[0]))
            )
            sys.stdout.flush()
        for response in self._client.watch(match_id=self._match_id, after_seq=seq):
            if response.HasField("update"):
                return

    def _show(self, view: View) -> None:
        print_lines()
        self._screen.show(self._position(view))

    def _view(self, seat: int, **extras: Any) -> View:
        return self._client.get_view(match_id=self._match_id, seat=seat, **extras).view

    def _position(self, view: View) -> AnyPosition:
        state = envelopes(self._game).unwrap(view.state)
        return Position(
            self._config.setup, state, tuple(view.resigned_seats), view.HasField("result")
        )

    def _tell_news(self, up_to: int) -> None:
        while self.told < up_to:
            page = self._client.list_entries(
                match_id=self._match_id, seat=self._seat, after_seq=self.told
            )
            for entry in page.entries:
                for sentence in tell(self._config, entry.header, entry.events):
                    self._screen.write(sentence.text, "  ")
                self.told = entry.header.seq

    def _move_own_seat(self, view: View) -> None:
        while True:
            try:
                if isinstance(choice := Menu(self._screen, self._game, view).choose(), Proposed):
                    self._propose(choice)
                else:
                    self._send(self._seat, choice)
                return
            except (RuleRefused, InvalidRequest) as refusal:
                self._screen.write(
                    say("Refused: {reason}", reason=refusal.localized_message)
                    + f" ({refusal.rule})" * bool(refusal.rule)
                )

    def _propose(self, proposed: Proposed) -> None:
        """The bots on this side answer as a server's would (GEN-27)."""
        client, match_id = self._client, self._match_id
        proposal = client.propose(match_id=match_id, seat=self._seat, kind=proposed.kind).proposal
        while bots := [seat for seat in proposal.awaited_seats if seat in self._bots]:
            proposal = client.answer_proposal(
                match_id=match_id,
                seat=bots[0],
                proposal_id=proposal.proposal_id,
                accept=proposed.kind == PROPOSAL_KIND_TAKE_BACK,
            ).proposal

    def _move_bot(self, seat: int) -> None:
        move = self._game.bot(self._position(self._view(seat)), seat, self._rng)
        self._send(seat, envelopes(self._game).command(move))

    def _send(self, seat: int, move: Command) -> None:
        self._client.submit(match_id=self._match_id, seat=seat, command=move)


def _print_next_steps(args: Args, match_id: str, session: Session) -> None:
    program, record = _own_name(), f"{args.game}-{match_id[:8]}.jsonl"
    where = [f"--server={args.server}"] if args.server else []
    where += [f"--data={args.data}"] if args.data else []
    key = folder_of(args) / PUBLIC_KEY
    is_own_server = not named_server(args) or args.data
    trust = ["--key", str(key)] if is_own_server and key.exists() else []
    seat = ["--seat", str(args.seat)]
    steps = [
        ["export", match_id, "-o", record, *([] if session.is_over else seat), *where],
        ["replay", record, *trust],
        ["replay", record, "--at", str(max(1, session.told // 2)), *seat, *trust],
        ["verify", record, *trust],
    ]
    if not session.is_over:
        print_lines("", say("The match is unfinished. To go on with it:"))
        print_lines(
            "  " + shlex.join([*program, "play", args.game, "--resume", match_id, *seat, *where])
        )
    print_lines("", say("To keep its record, read it and check it:"))
    print_lines(*("  " + shlex.join([*program, *step]) for step in steps))
    if args.token:
        print_lines(say("Put your token in TURNLOG_TOKEN first."))


def _own_name() -> list[str]:
    """The words that start this program in the user's shell."""
    started_as, on_path = Path(sys.argv[0]), shutil.which("turnlog")
    if started_as.stem != "turnlog":
        return [sys.executable, "-m", "turnlog.cli"]
    is_on_path = on_path and Path(on_path).resolve() == started_as.resolve()
    return ["turnlog" if is_on_path else sys.argv[0]]
