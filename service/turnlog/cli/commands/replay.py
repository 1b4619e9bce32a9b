"""`turnlog replay`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from turnlog.audit import wording
from turnlog.audit.records.replay import Frame, frames
from turnlog.cli.arguments import Args, Commands, add_json, command, number
from turnlog.cli.arguments.language import add_locale, language_of
from turnlog.cli.commands.verify import exit_code
from turnlog.cli.files import evidence
from turnlog.cli.output.files import write_output
from turnlog.cli.output.screen import Screen
from turnlog.cli.output.terminal import (
    as_dict,
    complain,
    print_json,
    print_lines,
    remark,
    utc,
)
from turnlog.cli.sources.case_file import CaseFile, gather
from turnlog.cli.sources.connection import add_connection
from turnlog.engine import SPECTATOR, Invalid, Verbatim, Who, enum_name, require, say
from turnlog.engine.game import AnyGame
from turnlog.engine.proto_dict import to_plain
from turnlog.engine.words import Reader, reading
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.versions import game_rules
from turnlog.match.model.callers import tell_token
from turnlog.match.model.entry import OVER, Entry
from turnlog.match.model.erasable import TextKind
from turnlog.match.model.times import millis
from turnlog.match.sight import REFEREE
from turnlog.registry import installed_games
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.log_pb2 import CallerRole, Header
from turnlog.viewer.data import page_data
from turnlog.viewer.page import render
from turnlog.viewer.terms import missed_deadline, tell_terms

INDENT = " " * 28


def add_commands(commands: Commands) -> None:
    parser = command(commands, "replay", run, "tell a match in plain sentences, or as a web page")
    parser.add_argument("source", metavar="FILE", help="a record, or the id of a match on a server")
    about = "write the match as one web page that needs no network"
    parser.add_argument("--html", type=Path, metavar="OUT", help=about)
    about = "stop after this entry, and show the table there; a page opens at it"
    parser.add_argument("--at", type=number(1, 2**62), metavar="SEQ", help=about)
    about = "see only what this seat could see; 0 is a spectator"
    parser.add_argument("--seat", type=number(0), metavar="N", help=about)
    about = "from a server, of an unfinished match: hide nothing"
    parser.add_argument("--referee", action="store_true", help=about)
    about = "show the match's labels, which are not meant for its players"
    parser.add_argument("--with-labels", action="store_true", help=about)
    parser.add_argument("--why", action="store_true", help="show the working behind every amount")
    add_locale(parser, "English")
    evidence.add_key(parser)
    add_connection(parser)
    add_json(parser)


def run(args: Args) -> int:
    require(not (args.html and args.json), "--html", "does not go with --json")
    with reading(Reader(language := language_of(args))):
        case = gather(args)
    # What follows a fault may not even fold, so the telling stops at the last good entry.
    sound = case.verdict.seq
    if case.verdict.valid and args.at:
        require(args.at <= sound, "--at", f"the record has entries 1 to {sound}")
    with reading(Reader(language)):
        if args.html:
            _write_page(case, args)
        else:
            _print(case, min(args.at or sound, sound), args)
    if status := exit_code(case.verdict):
        advice = " Give the server's public.key with --key." if case.verdict.valid else ""
        complain(f"{args.source}: {wording.headline(case.verdict)}{advice}")
    return status


def _write_page(case: CaseFile, args: Args) -> None:
    source, out = Path(args.source), args.html
    is_source = source.exists() and out.exists() and out.samefile(source)
    require(not is_source, "--html", "names the record itself. Give the page another name.")
    with evidence.about(source):
        data = page_data(
            case.record, installed_games(), case.verdict, case.viewer, case.refusals, args.at
        )
    has_secrets = case.viewer != SPECTATOR and case.verdict.status not in OVER
    write_output(out, render(data), private=has_secrets or args.with_labels)
    print_lines(f"Wrote {out}. Open it in a browser.")
    if warning := data["match"]["warning"]:
        remark(f"{warning} Make a player's page with --seat.")


def _print(case: CaseFile, last: int, args: Args) -> None:
    with evidence.about(Path(args.source)):
        told = islice(frames(case.record, installed_games(), case.viewer), last)
        if args.json:
            print_json(_as_data(case, told))
        else:
            _tell(case, told, args)


def _tell(case: CaseFile, told: Iterator[Frame], args: Args) -> None:
    frame, subjects, game = None, case.record.subjects(), installed_games()[case.record.game]
    before = Header()
    for frame in told:
        seq, header = frame.entry.seq, frame.entry.header
        lead = f"{seq:>5}  {utc(frame.entry.time)}  "
        for sentence in frame.sentences:
            print_lines(f"{lead}{sentence.text}" + f" [{sentence.rule}]" * bool(sentence.rule))
            lead = INDENT
            if args.why or seq == args.at:
                for step in sentence.working:
                    print_lines(f"{INDENT}    {step.text} [{step.rule}]")
        if token := tell_token(header):
            subject = subjects.get(header.caller_digest)
            words = "Sent with {token}: {subject}" if subject else "Sent with {token}."
            print_lines(f"{lead}    " + say(words, token=token, subject=Verbatim(subject)))
        for line in _details(case, game, frame.entry, before):
            print_lines(f"{INDENT}    {line}")
        for refusal in case.refusals or ():
            if refusal.after_seq == seq:
                _tell_refusal(game, refusal)
        before = header
    if frame is not None and frame.position is not None:
        others = {REFEREE: say("the referee"), SPECTATOR: say("a spectator")}
        who, seq = others.get(case.viewer) or Who(case.viewer), frame.entry.seq
        print_lines(
            "", say("The table after entry {seq}, as {who} sees it:", seq=str(seq), who=who)
        )
        Screen(game_rules(game, frame.position.rules_version), case.viewer).show(frame.position)


def _details(case: CaseFile, game: AnyGame, entry: Entry, before: Header) -> Iterator[str]:
    header = entry.header
    if header.HasField("created"):
        yield from tell_terms(game, header.created)
    if deadline := missed_deadline(before, header):
        yield say("The deadline was {time}.", time=utc(deadline))
    if entry.body.HasField("signed"):
        yield say("Signed with the seat's key.")
    for text in case.record.lines[entry.seq - 1].texts:
        if text.kind is not TextKind.CALLER:
            titles = {TextKind.PLAYER_ID: say("Player"), TextKind.NOTE: say("Note")}
            title = titles.get(text.kind) or say("Label")
            yield say("{name}: {value}", name=title, value=Verbatim(text.value))


def _tell_refusal(game: AnyGame, refusal: RefusedCommand) -> None:
    why = say("Refused, from {who}: {reason}", who=Who(refusal.seat), reason=refusal.message)
    print_lines(f"{'':>5}  {utc(millis(refusal.time))}  {why} [{refusal.rule or refusal.reason}]")
    if refusal.HasField("command"):
        sent = "resign" if refusal.command.HasField("resign") else "?"
        with suppress(Invalid):
            wrapper = envelopes(game)
            command = wrapper.unwrap(wrapper.command(wrapper.open_command(refusal.command)))
            sent = json.dumps(to_plain(command), ensure_ascii=False)
        print_lines(f"{INDENT}    " + say("Command: {command}", command=Verbatim(sent)))
    if refusal.request_id:
        print_lines(f"{INDENT}    " + say("Request id: {id}", id=Verbatim(refusal.request_id)))


def _as_data(case: CaseFile, told: Iterator[Frame]) -> dict[str, Any]:
    entries, state, subjects = [], None, case.record.subjects()
    for frame in told:
        sentences = [
            {"rule": s.rule, "text": s.text, "working": [step._asdict() for step in s.working]}
            for s in frame.sentences
        ]
        header = frame.entry.header
        entry = {"seq": header.seq, "time": header.time.ToJsonString(), "sentences": sentences}
        if header.caller_role in CallerRole.values()[1:]:
            role = enum_name(CallerRole, header.caller_role)
            entry["caller"] = {"role": role, "subject": subjects.get(header.caller_digest, "")}
        entries.append(entry)
        state = frame.position.state if frame.position else None
    refusals = [as_dict(refusal) for refusal in case.refusals or ()]
    return {
        "match_id": case.record.match_id,
        "game": case.record.game,
        "valid": case.verdict.valid,
        "trusted_signer": case.verdict.trusted_signer,
        "entries": entries,
        "state": None if state is None else to_plain(state),
        "refusals": refusals,
    }
