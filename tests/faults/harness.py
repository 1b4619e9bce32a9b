"""Breaks a site while all six games are played, then compares what callers saw with the log."""

import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from random import Random

from tests.faults.traffic import Table
from tests.support.playing import eventually
from tests.support.server import audit
from turnlog.audit.reading import read_record
from turnlog.client import NotFound, Unavailable
from turnlog.registry import installed_games


@dataclass
class Report:
    faults: Counter = field(default_factory=Counter)
    totals: Counter = field(default_factory=Counter)
    problems: list = field(default_factory=list)


def run(site, folder, faults, seed, on_fault=lambda name: None):
    """The seed fixes the faults and their order. Where each one lands is up to the machine."""
    rng, report, checkpoints, deck = Random(seed), Report(), {}, []
    with closing(site):
        site.start()
        tables = [Table(game, site.nodes, seed) for game in installed_games()]
        witnesses = [node.client(retry_for=0) for node in site.nodes]
        try:
            for _ in range(faults):
                deck = deck or rng.sample(site.faults, len(site.faults))
                _await_play(tables)
                if any(table.errors for table in tables):
                    break
                witness = rng.choice(witnesses)
                with suppress(Unavailable):
                    checkpoint = witness.get_checkpoint().checkpoint
                    checkpoints[checkpoint.note] = checkpoint.origin
                time.sleep(rng.uniform(0, 0.2))
                fault = deck.pop()
                fault(rng)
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
        _check_callers(site.nodes[0].client(), tables, report)
        _check_log(site, folder, checkpoints, report)
    return report


def _await_play(tables):
    """Every game must move again, with no help but the fault's own repair."""
    before = [table.moves for table in tables]
    eventually(lambda: all(t.errors or t.moves > n for t, n in zip(tables, before, strict=True)))


def _check_callers(client, tables, report):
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
            report.totals.update(
                {
                    "matches": 1,
                    "entries": len(entries),
                    "acknowledgements": len(evidence.acknowledged),
                    "watched entries": len(evidence.watched),
                }
            )


def problems_in(evidence, entries):
    log = [(entry.seq, entry.hash) for entry in entries]
    for request_id, receipt in evidence.acknowledged.items():
        found = [(e.seq, e.hash) for e in entries if e.body.request_id == request_id]
        if found != [(receipt.seq, receipt.hash)]:
            where = [seq for seq, _ in found]
            yield f"{request_id} was acknowledged at {receipt.seq}; the log has it at {where}."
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
        crashes = [line for line in node.logs() if "exception" in line]
        report.problems += [f"A node logged {line['exception']}" for line in crashes[:3]]
