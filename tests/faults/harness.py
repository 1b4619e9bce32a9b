"""Breaks a site while all six games are played, then compares what callers saw with the log."""

import math
import time
import traceback
from bisect import bisect
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

from tests.faults.traffic import Feed, Table, place_in_feed
from tests.support.playing import eventually
from tests.support.server import audit
from turnlog.audit.records.reading import read_record
from turnlog.client import NotFound, TurnlogError, Unavailable
from turnlog.match.model.times import millis
from turnlog.referee.uptime.monitor import TOLERANCE
from turnlog.referee.uptime.other_nodes import GRACE
from turnlog.registry import installed_games
from turnlog.v1.log_pb2 import ACTOR_KIND_CLOCK, Header

SLACK = 250
"""Milliseconds by which the harness and the nodes may disagree about when an outage began."""


@dataclass
class Report:
    faults: Counter = field(default_factory=Counter)
    totals: Counter = field(default_factory=Counter)
    problems: list = field(default_factory=list)


def run(site, folder, faults, seed, on_fault=lambda name: None, seconds=math.inf):
    """The seed fixes the faults and their order. Where each one lands is up to the machine."""
    rng, report, checkpoints, deck = Random(seed), Report(), {}, []
    deadline = time.monotonic() + seconds
    with closing(site):
        site.start()
        tables = [Table(game, site.nodes, seed) for game in installed_games()]
        feed = Feed(site.nodes, seed)
        witnesses = [node.client(retry_for=0) for node in site.nodes]
        try:
            for _ in range(faults):
                deck = deck or rng.sample(site.faults, len(site.faults))
                _await_play(tables)
                if any(table.errors for table in tables) or time.monotonic() > deadline:
                    break
                witness = rng.choice(witnesses)
                with suppress(Unavailable):
                    checkpoint = witness.get_checkpoint().checkpoint
                    checkpoints[checkpoint.note] = checkpoint.origin
                time.sleep(rng.uniform(0, 0.2))
                fault = deck.pop()
                try:
                    fault(rng)
                except (AssertionError, TurnlogError):
                    report.problems.append(f"{fault.__name__}: {traceback.format_exc()}")
                report.faults[fault.__name__] += 1
                on_fault(fault.__name__)
            _await_play(tables)
        finally:
            for table in tables:
                table.stop()
        for table in tables:
            table.join()
        for node in site.nodes:
            eventually(node.is_serving)
        _check_callers(site, tables, report)
        _check_feed(site, feed, tables, report)
        _check_log(site, folder, checkpoints, report)
    return report


def _await_play(tables):
    """Every game must move again, with no help but the fault's own repair."""
    before = [table.moves for table in tables]
    eventually(lambda: all(t.errors or t.moves > n for t, n in zip(tables, before, strict=True)))


def _check_callers(site, tables, report):
    client, headers = site.nodes[0].client(), {}
    for table in tables:
        report.problems += table.errors
        report.totals["retries of a change"] += table.retries.total() - table.retries["get_view"]
        for evidence in table.matches:
            try:
                record = read_record(client.export_record(match_id=evidence.match_id, referee=True))
                entries = [line.entry for line in record.lines]
            except NotFound:
                entries = []
            report.problems += [f"{evidence.match_id}: {p}" for p in problems_in(evidence, entries)]
            headers[evidence.match_id] = [Header.FromString(e.header_bytes) for e in entries]
            lost = timely_moves_lost(headers[evidence.match_id], evidence.refused, len(site.nodes))
            report.problems += [f"{evidence.match_id}: {problem}" for problem in lost]
            report.totals.update(
                {
                    "matches": 1,
                    "entries": len(entries),
                    "acknowledgements": len(evidence.acknowledged),
                    "watched entries": len(evidence.watched),
                }
            )

    _check_timeouts(site, headers, report)


def _check_feed(site, feed, tables, report):
    feed.finish()
    whole = [
        place_in_feed(item) for page in site.nodes[-1].client().read_log() for item in page.items
    ]
    watched = {
        (evidence.match_id, receipt.seq, receipt.hash)
        for table in tables
        for evidence in table.matches
        for receipt in evidence.watched
    }
    report.problems += [*feed.errors, *problems_in_feed(feed.seen, whole, watched)]
    report.totals["entries fed"] = len(feed.seen)


def problems_in_feed(seen, whole, known):
    """`whole` is the feed as it is read afresh, and `known` are entries that must be in it."""
    if seen != whole[: len(seen)]:
        yield "The feed's order has changed since it was followed."
    latest = Counter()
    for match_id, seq, _ in seen:
        if seq != latest[match_id] + 1:
            yield f"The feed gave entry {seq} of {match_id} after entry {latest[match_id]}."
        latest[match_id] = seq
    for match_id, seq, _ in sorted(known - set(seen))[:3]:
        yield f"The feed missed entry {seq} of {match_id}."


def _check_timeouts(site, headers, report):
    """Callers try to move all the time, so a full disk stored no move after its last entry."""
    times = sorted(millis(header.time) for match in headers.values() for header in match)
    stalls = [(max(start, times[bisect(times, end) - 1]), end) for start, end in site.full_disks]
    outages = [(start, end) for start, end in site.outages + stalls if end - start > TOLERANCE]
    report.totals["outages that players are owed"] = len(outages)
    for match_id, match in headers.items():
        report.totals["timeouts"] += sum(map(_is_timeout, match))
        report.totals["credits"] += sum(header.HasField("credited") for header in match)
        report.problems += [f"{match_id}: {p}" for p in unfair_timeouts(match, outages)]


def _is_timeout(header):
    return header.actor.kind == ACTOR_KIND_CLOCK and not header.HasField("credited")


def unfair_timeouts(headers, outages):
    """A deadline must move by all of each outage that began before it had passed."""
    for before, header in pairwise(h for h in headers if not h.HasField("credited")):
        deadlines = [millis(d.deadline) for d in before.awaited if d.HasField("deadline")]
        if not _is_timeout(header) or not deadlines:
            continue
        since, fair = millis(before.time), min(deadlines)
        for start, end in sorted(outages):
            if start < fair and since < end:
                fair += end - max(start, since)
        if (early := fair - millis(header.time)) > SLACK:
            yield f"Entry {header.seq} timed a player out {early:.0f} ms too early."


def timely_moves_lost(headers, refused, nodes=1):
    """A node is trusted to be keeping up for a moment after it last told the others so."""
    margin = SLACK + (GRACE if nodes > 1 else 0)
    for decision, sent in refused:
        for before, header in pairwise(headers):
            if not _is_timeout(header) or header.actor.seat != decision.seat:
                continue
            for each in before.awaited:
                is_same = (each.seat, each.decision_id) == (decision.seat, decision.decision_id)
                if is_same and (early := millis(decision.deadline) - sent) > margin:
                    yield f"Entry {header.seq} timed out a player who moved {early:.0f} ms early."


def problems_in(evidence, entries):
    log = [(entry.seq, entry.hash) for entry in entries]
    unclaimed = {
        (entry.seq, entry.hash)
        for entry in entries
        if entry.header.caller_role and entry.header.WhichOneof("change") in ("played", "aborted")
    }
    for request_id, receipt in evidence.acknowledged.items():
        if (receipt.seq, receipt.hash) not in unclaimed:
            yield f"{request_id} was acknowledged at {receipt.seq}, which is not its entry."
        unclaimed.discard((receipt.seq, receipt.hash))
    for seq, _ in sorted(unclaimed):
        yield f"Entry {seq} answers no request, so one was applied twice or refused wrongly."
    for seq, _ in {(receipt.seq, receipt.hash) for receipt in evidence.viewed} - set(log):
        yield f"A view showed an entry {seq} that is not in the log."
    if [(receipt.seq, receipt.hash) for receipt in evidence.watched] != log:
        yield "The watcher saw a gap, a repeat or an entry that is not in the log."


def _check_log(site, folder, checkpoints, report):
    saved = []
    for number, note in enumerate(checkpoints):
        saved.append(folder / f"{number}.checkpoint")
        saved[-1].write_text(note, "utf-8")
    report.totals["checkpoints"] = len(saved)
    audited = audit(*site.audit_flags, *(f"--since={path}" for path in saved))
    if audited.returncode:
        report.problems.append(f"The audit failed: {audited.stdout}{audited.stderr}")
    if len(set(checkpoints.values())) > 1:
        report.problems.append("The log changed its origin, so it was rolled back.")
    for node in site.nodes:
        report.problems += [f"{path} was left behind." for path in node.data.glob("*.tmp")]
        crashes = [line for line in node.logs() if "exception" in line]
        report.problems += [f"A node logged {line['exception']}" for line in crashes[:3]]
