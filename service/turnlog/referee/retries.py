"""Finds the first answer to a request that has been sent before.

Request ids are not looked up before deciding. A retry that is accepted again breaks the request
index's unique key, and one that is refused is looked up before the refusal is sent. So the usual
command costs no read, and a match's memory does not grow with its length.
"""

from collections.abc import Sequence

from turnlog.failures import Failure, no_match
from turnlog.match.model.state import MatchState
from turnlog.referee.unit_of_work import Job
from turnlog.store.log import Log
from turnlog.v1.errors_pb2 import ERROR_REASON_REQUEST_ID_REUSED


def first_answers(log: Log, match_id: str, jobs: Sequence[Job]) -> dict[Job, MatchState | Failure]:
    """The answer to each job whose request id has been accepted before. It blocks."""
    accepted = log.accepted(match_id, [job.retry.key for job in jobs if job.retry])
    answers: dict[Job, MatchState | Failure] = {}
    for job in jobs:
        if job.retry is None or (first := accepted.get(job.retry.key)) is None:
            continue
        if first.fingerprint in (None, job.retry.fingerprint):
            match = log.load(match_id, first.seq)
            answers[job] = match.head if match else no_match(match_id)
        else:
            message = "This request_id was already used for another request. Make a new one."
            answers[job] = Failure(ERROR_REASON_REQUEST_ID_REUSED, message)
    return answers
