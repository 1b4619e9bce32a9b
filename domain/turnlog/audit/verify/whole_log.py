"""Checks a whole log: every chain, every move, the tree, and checkpoints saved earlier."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from turnlog.audit.transparency.merkle import Frontier
from turnlog.match.model.entry import Entry
from turnlog.v1.verdict_pb2 import Verdict

MOST_FINDINGS = 100
BATCH_ENTRIES = 1000


class Claim(NamedTuple):
    """Someone's word that the log's first `size` entries have this root."""

    who: str
    size: int
    root: bytes


class Head(NamedTuple):
    seq: int
    hash: bytes
    is_deleted: bool = False


class Heads(Protocol):
    """The latest entry of each match so far. Keep it on disk, and memory stays flat."""

    def get(self, match_id: str) -> Head | None: ...
    def put(self, match_id: str, head: Head) -> None: ...
    def __iter__(self) -> Iterator[tuple[str, Head]]: ...


class Unreadable(Exception):
    """A source cannot give what it should hold. The message says why."""


class DeletedMeanwhile(Exception):
    """The log has recorded a match's deletion since its headers were read."""


class Source(Protocol):
    """A database or a server."""

    def tree(self) -> Claim:
        """Its tree as it stands."""

    def leaves(self, size: int) -> Iterable[bytes]:
        """The entry hashes that its tree was built from, if it can list them."""

    def headers(self) -> Iterable[Entry]:
        """Every entry, in the log's order. Bodies may be left out, and one that was deleted has
        only its place in its chain and its hash."""

    def match_ids(self) -> Iterable[str]:
        """Every match that it knows of apart from the log."""

    def verify(self, match_id: str, head: Head) -> Verdict:
        """The verdict on a match. Raises Unreadable unless the match holds `head`."""


@dataclass
class Report:
    entries: int = 0
    matches: int = 0
    deleted_matches: int = 0
    """Those whose deletion the log records. They are not among `matches`."""
    findings: list[str] = field(default_factory=list)
    unlisted_findings: int = 0

    def add(self, finding: str) -> None:
        if len(self.findings) < MOST_FINDINGS:
            self.findings.append(finding)
        else:
            self.unlisted_findings += 1


Progress = Callable[[str, int, int], None]
"""Told the stage, how much of it is done and its size."""


class Checked(NamedTuple):
    """The outcome of a batch: how much of its stage it stands for, and what is wrong in it."""

    amount: int
    findings: list[str]


Spread = Callable[[Callable[[Any, Any], Checked], Iterable[Any]], Iterable[Checked]]
"""Runs a check on each batch, perhaps in other processes, and gives the outcomes in order.
The check's first argument is what it reads from."""


def audit(
    source: Source,
    earlier: Sequence[Claim],
    heads: Heads,
    progress: Progress,
    spread: Spread | None = None,
) -> Report:
    report = Report()
    try:
        tree = source.tree()
        _walk_log(source, tree, [tree, *earlier], heads, report, progress)
    except Unreadable as error:
        report.add(f"The log cannot be read past entry {report.entries:,}: {error}")
    batches, done = _batches(heads, report), 0
    for amount, findings in (
        spread(_replay, batches) if spread else (_replay(source, batch) for batch in batches)
    ):
        for finding in findings:
            report.add(finding)
        progress("Replaying matches", done := done + amount, report.entries)
    return report


def _batches(heads: Heads, report: Report) -> Iterator[list[tuple[str, Head]]]:
    batch, entries = [], 0
    for match_id, head in heads:
        report.matches += head.seq > 0 and not head.is_deleted
        report.deleted_matches += head.is_deleted
        batch.append((match_id, head))
        if (entries := entries + 1 + head.seq) >= BATCH_ENTRIES:
            yield batch
            batch, entries = [], 0
    yield batch


def _replay(source: Source, batch: list[tuple[str, Head]]) -> Checked:
    findings = (_finding_in(source, match_id, head) for match_id, head in batch)
    return Checked(sum(head.seq for _, head in batch), list(filter(None, findings)))


def _finding_in(source: Source, match_id: str, head: Head) -> str:
    if not head.seq:
        return f"Match {match_id} was deleted: it is known, but has no entries in the log."
    if head.is_deleted:
        return ""
    try:
        verdict = source.verify(match_id, head)
    except DeletedMeanwhile:
        return ""
    except Unreadable as error:
        return f"Match {match_id}: {error}"
    fault = verdict.fault
    return "" if verdict.valid else f"Match {match_id}: {fault.message} {fault.advice}".strip()


def _walk_log(
    source: Source,
    tree: Claim,
    claims: Sequence[Claim],
    heads: Heads,
    report: Report,
    progress: Progress,
) -> None:
    # A match that is listed before the log is read must be in the log.
    unseen = Head(0, b"")
    for match_id in source.match_ids():
        heads.put(match_id, unseen)
    frontier, leaves = Frontier(), iter(source.leaves(tree.size))
    agreeing = 0
    for entry in source.headers():
        match_id, seq = entry.originator_id, entry.seq
        head = heads.get(match_id) or unseen
        if 0 < seq <= head.seq:
            report.add(
                f"Match {match_id}: the log holds a second entry {seq}, or one out of order."
            )
        elif head != (seq - 1, entry.header.previous_hash, False):
            report.add(f"Match {match_id}: entry {seq} does not follow the entry before it.")
        heads.put(match_id, Head(seq, entry.hash, entry.header.HasField("deleted")))
        agreeing += (leaf := next(leaves, None)) == entry.hash
        if leaf not in (None, entry.hash):
            leaves = iter(())
            report.add(
                f"The log departs from its own tree at leaf {frontier.size:,}, where entry {seq} "
                f"of match {match_id} now stands: an entry was changed, or removed before it, "
                "or the tree is damaged."
            )
        frontier.append(entry.hash)
        report.entries += 1
        for claim in claims:
            if claim.size != frontier.size or claim.root == frontier.root:
                continue
            if claim is tree and agreeing == tree.size:
                report.add(f"The root of {tree.who} is wrong, though its leaves are the log's.")
            else:
                report.add(
                    f"History was rewritten: the first {claim.size:,} entries do not have the "
                    f"root given by {claim.who}."
                )
        if report.entries % BATCH_ENTRIES == 0:
            progress("Reading the log", report.entries, tree.size)
    for claim in claims:
        if claim.size > frontier.size:
            report.add(
                f"Entries were deleted or rolled back: {claim.who} covers {claim.size:,} entries, "
                f"and the log holds {frontier.size:,}."
            )
