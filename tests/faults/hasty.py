"""The command line, with a referee that breaks P1: it acknowledges first and commits afterwards."""

import asyncio
import sys

from turnlog.cli.main import main
from turnlog.match.model.state import MatchState
from turnlog.referee.group_commit import GroupCommit
from turnlog.referee.move import Move
from turnlog.referee.scheduler import Scheduler

decide, answer = GroupCommit._decide, Scheduler.answer


def decide_and_acknowledge(commits):
    group = decide(commits)
    for job, outcome, _ in [each for work in group.values() for each in work.outcomes]:
        if (
            isinstance(job.change, Move)
            and isinstance(outcome, MatchState)
            and not job.answer.done()
        ):
            job.answer.set_result(outcome)
    return group


def answer_unless_acknowledged(scheduler, job, result):
    if (given := job.answer).done():
        job.answer = asyncio.Future()
        job.answer.cancel()
    answer(scheduler, job, result)
    job.answer = given


if __name__ == "__main__":
    GroupCommit._decide = decide_and_acknowledge
    Scheduler.answer = answer_unless_acknowledged
    sys.exit(main())
