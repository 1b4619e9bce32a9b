"""The verdict as a page shows it, less whatever its viewer may not know."""

from typing import Any

from turnlog.audit import wording
from turnlog.audit.wording.dice import DICE_CAVEAT, tally_in_words
from turnlog.engine import copy_of
from turnlog.engine.words import say, template
from turnlog.match.model.entry import OVER
from turnlog.match.sight import REFEREE
from turnlog.v1 import verdict_pb2 as pb

DISCREET_FAULTS = {
    pb.FAULT_KIND_RULES: template("The entry is not what the rules give."),
    pb.FAULT_KIND_DICE: template(
        "The entry's dice are not those that follow from the match's secret."
    ),
}
"""The full message of these faults may quote a sealed command or draw."""
ABOUT_DICE = (
    "scripted",
    "server_only",
    "contributed",
    "old_signed",
    "dice_",
    "discardable",
    "held",
    "locked",
)
"""How the kinds of finding begin that the panel on the dice repeats."""


def verdict_data(verdict: pb.Verdict, viewer: int) -> dict[str, Any]:
    """It holds no hash, so that a seat's page depends on nothing that the seat cannot see."""
    verdict = copy_of(verdict)
    if viewer != REFEREE and verdict.fault.kind in DISCREET_FAULTS:
        verdict.fault.message = say(DISCREET_FAULTS[verdict.fault.kind])
    for index, finding in reversed(list(enumerate(verdict.findings))):
        counts_draws = finding.kind.startswith(("dice_", "shuffle_"))
        if counts_draws and not all(_may_count(verdict, viewer, s) for s in finding.seats):
            del verdict.findings[index]
    return {
        "valid": verdict.valid,
        "trusted": verdict.trusted_signer,
        "headline": wording.headline(verdict),
        "sections": wording.sections(verdict),
        "fault": None
        if verdict.valid
        else {"seq": wording.bad_entry(verdict), "text": verdict.fault.message},
        "dice": _dice(verdict, viewer) if verdict.valid else None,
    }


def _may_count(verdict: pb.Verdict, viewer: int, seat: int) -> bool:
    """A game may roll in secret, so a seat gets only its own counts, and only after the end."""
    return viewer == REFEREE or (verdict.status in OVER and seat == viewer)


def _dice(verdict: pb.Verdict, viewer: int) -> dict[str, Any]:
    is_over = verdict.status in OVER
    tallies = [t for t in verdict.dice if _may_count(verdict, viewer, t.seat)]
    if tallies:
        note = say(DICE_CAVEAT)
    elif viewer != REFEREE and not is_over:
        note = say("The counts of each face are not shown until the match is over.")
    else:
        note = say("This page has no rolls to count.")
    return {
        "answer": verdict.findings[0].text,
        "why": [f.text for f in verdict.findings if f.kind.startswith(ABOUT_DICE)],
        "note": note,
        "tallies": [
            {
                "seat": tally.seat,
                "counts": list(tally.counts),
                "words": tally_in_words(tally, len(verdict.dice)),
            }
            for tally in tallies
        ],
    }
