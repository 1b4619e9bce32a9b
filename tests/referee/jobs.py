"""Jobs for a match of the test game, whose first moves are entries 5 and 6."""

import asyncio

from tests.support.plugin import throw
from tests.support.records import Offline
from turnlog.referee.move import Move
from turnlog.referee.unit_of_work import Job, RetryKey
from turnlog.v1.match_service_pb2 import SubmitRequest


def stored_match(node, **terms):
    # It dates from 1970. Under version 1, no restart adds a credit to a match without a clock.
    match = Offline(engine_version=1, **terms).match
    node.store.log.save(match)
    return match.id


def throwing(seat, shape, request_id=""):
    retry = RetryKey.of("test", request_id, bytes([shape]), personal=False) if request_id else None
    return Job(Move(seat, SubmitRequest(command=throw(shape))), retry)


async def send(node, match_id, *moves):
    """Queue the moves together. Returns the seq of each one's entry, or its error."""
    answers = [node.referee.submit(match_id, throwing(*move)) for move in moves]
    results = await asyncio.gather(*answers, return_exceptions=True)
    return [getattr(result, "seq", result) for result in results]


def last_seq(node, match_id):
    return node.store.log.entries(match_id)[-1].seq
