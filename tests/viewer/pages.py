"""Makes records, and reads a page's data back without the page's own script."""

import json
import re
from functools import cache
from itertools import islice

from tests.support.plugin import GAMES
from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import RecordWriter, whole_record
from turnlog.audit.verify import verify
from turnlog.match.model.state import MatchState
from turnlog.match.sight import REFEREE
from turnlog.simulation import simulate, simulation_signer
from turnlog.v1.log_pb2 import BOT_STANDARD
from turnlog.viewer.data import page_data
from turnlog.viewer.page import render

SIGNER = simulation_signer()


@cache
def simulated(game, seats=3):
    return simulate(GAMES[game], [BOT_STANDARD] * seats, "viewer")


def record_of(entries, viewer=REFEREE):
    if viewer == REFEREE:
        return whole_record(entries, SIGNER, entries[-1].time)
    writer, match_state = RecordWriter(entries[0], viewer), MatchState.opening(GAMES, entries[0])
    lines = [writer.first_line(), writer.sealed_line(match_state)]
    for entry in islice(entries, 1, None):
        match_state = match_state.after(entry)
        lines.append(writer.sealed_line(match_state))
    return b"".join([*lines, writer.last_line(entries[-1], SIGNER, entries[-1].time)])


def with_line_changed(record, seq, **fields):
    lines = record.splitlines()
    lines[seq] = json.dumps(json.loads(lines[seq]) | fields).encode()
    return b"\n".join(lines)


def page_of(record, viewer=None, refusals=None, keys=None):
    read = read_record(record)
    viewer = read.viewer if viewer is None else viewer
    return render(page_data(read, GAMES, verify(read, GAMES, keys), viewer, refusals))


@cache
def simulated_page(game):
    return page_of(record_of(simulated(game)))


def data_in(page):
    return json.loads(re.search(rb'type="application/json">(.*?)</script>', page)[1])


def rows_of(data, view, kind):
    """Each entry's values, for the view of that name."""
    (track,) = (data["tracks"][own[kind]] for own in data["views"] if own["name"] == view)
    rows = [[]]
    for pieces in track:
        row = []
        for piece in pieces:
            is_run = isinstance(piece, list)
            row += rows[-1][piece[0] : sum(piece)] if is_run else [data["pool"][piece]]
        rows.append(row)
    return rows[1:]
