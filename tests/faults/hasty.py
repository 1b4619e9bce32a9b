"""The command line, with a referee that breaks P1: it acknowledges first and commits afterwards."""

import asyncio
import sys

from turnlog.cli.main import main
from turnlog.match.model.state import MatchState
from turnlog.referee.changes import Move
from turnlog.referee.referee import Referee

decide = Referee._decide


def decide_and_acknowledge(referee, sittings):
    decide(referee, sittings)
    for job, outcome in [pair for work in sittings for pair in work.outcomes]:
        if isinstance(job.run, Move) and isinstance(outcome, MatchState) and not job.answer.done():
            job.answer.set_result(outcome)
            job.answer = asyncio.Future()
            job.answer.cancel()


if __name__ == "__main__":
    Referee._decide = decide_and_acknowledge
    sys.exit(main())
