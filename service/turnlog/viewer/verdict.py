"""The verdict as a page shows it, less whatever its viewer may not know."""

from functools import partial
from typing import Any

from turnlog.audit import wording
from turnlog.audit.wording.seats import seat_findings
from turnlog.engine import copy_of
from turnlog.match.model.entry import OVER
from turnlog.match.sight import REFEREE
from turnlog.v1 import verdict_pb2 as pb

DISCREET_FAULTS = {
    pb.FAULT_KIND_RULES: "The entry is not what the rules give.",
    pb.FAULT_KIND_DICE: "The entry's dice are not those that follow from the match's secret.",
}
"""The full message of these faults may quote a sealed command or draw."""


def verdict_data(verdict: pb.Verdict, viewer: int) -> dict[str, Any]:
    """It holds no hash, so that a seat's page depends on nothing that the seat cannot see."""
    if viewer != REFEREE and verdict.fault.kind in DISCREET_FAULTS:
        verdict = copy_of(verdict)
        verdict.fault.message = DISCREET_FAULTS[verdict.fault.kind]
    fairness = wording.fairness(verdict)
    return {
        "valid": verdict.valid,
        "trusted": verdict.trusted_signer,
        "headline": wording.headline(verdict),
        "findings": [line for line in wording.findings(verdict) if line != fairness],
        "seats": seat_findings(verdict, partial(_may_count, verdict, viewer))
        if verdict.valid
        else [],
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
        note = wording.DICE_CAVEAT
    elif viewer != REFEREE and not is_over:
        note = "The counts of each face are not shown until the match is over."
    else:
        note = "This page has no rolls to count."
    return {
        "answer": wording.dice_answer(verdict),
        "why": wording.why_dice_answer(verdict),
        "note": note,
        "tallies": [
            {
                "seat": tally.seat,
                "counts": list(tally.counts),
                "words": wording.tally_in_words(tally, len(verdict.dice)),
            }
            for tally in tallies
        ],
    }
