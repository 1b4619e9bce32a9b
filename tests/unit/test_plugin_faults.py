"""A record that fails because of the installed plug-in says so."""

from itertools import count

import pytest

from tests.support.plugin import ROCK, Hands, hands_pb2, throw
from tests.support.records import TRUSTED, Offline, flipped, forged, record_of, with_line
from turnlog.audit import wording
from turnlog.audit.records.reading import read_record
from turnlog.audit.verify import verify
from turnlog.engine.errors import Unsupported
from turnlog.match.gameplay.catalog import Catalog

TABLE = Offline()
TABLE.send(1, 1, throw(ROCK))
RECORD = record_of(TABLE.entries)


class Changed(Hands):
    def decide(self, table, seat, command):
        table.emit("H-1", hands_pb2.Thrown(seat=seat, shape=3))


class Moody(Hands):
    calls = count()

    def decide(self, table, seat, command):
        table.emit("H-1", hands_pb2.Thrown(seat=seat, shape=2 + (next(self.calls) % 5 == 4)))


def said(record, game):
    verdict = verify(read_record(record), Catalog([game]), TRUSTED)
    return " ".join([wording.headline(verdict), *wording.sections(verdict)[0][1]])


def test_an_older_plugin_is_named():
    newer = forged(TABLE.entries, 1, lambda h, b: setattr(h.created, "rules_version", 2))

    with pytest.raises(Unsupported, match=r"the plug-in hands here is older.*Upgrade that plug-in"):
        said(record_of(newer), Hands())


def test_a_changed_plugin_is_named_and_the_copy_is_cleared():
    words = said(RECORD, Changed())

    assert "FAILED at entry 5" in words
    assert "This copy is as it was signed" in words
    assert "changed without a new rules_version" in words
    assert said(RECORD, Hands()).startswith("OK")


def test_a_plugin_that_is_not_deterministic_is_named():
    assert "The plug-in hands is not deterministic" in said(RECORD, Moody())


def test_no_plugin_is_blamed_for_a_changed_copy_or_a_false_die():
    unsigned = with_line(RECORD, -1, lambda x: x["receipt"].update(time=7))
    edited = with_line(RECORD, 5, lambda line: line.update(body=flipped(line["body"])))
    false_die = forged(TABLE.entries, 5, lambda h, b: b.draws.add(sides=0, value=1))

    for record in (unsigned, edited, record_of(false_die)):
        assert "plug-in" not in said(record, Changed())
