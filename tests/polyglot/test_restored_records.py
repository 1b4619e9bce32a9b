"""Both verifiers accept the pause of a restore (GEN-42), under every version of the rules."""

import pytest

from tests.polyglot.verifiers import VALID, agreement
from tests.support.records import Offline, record_of
from turnlog.engine import Invalid, Refusal
from turnlog.match.model.actions import OPERATOR, Action
from turnlog.match.rules.restoring import restore_pause
from turnlog.v1 import log_pb2 as log


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_record_cannot_hide_that_play_went_on_after_a_restore(
    turnlog, go_verifier, tmp_path, version
):
    table = Offline("machi_koro", engine_version=version)

    def append(change):
        table.append(1, Action(OPERATOR, change, caller_role=log.CALLER_ROLE_ADMIN))

    append(log.Paused())
    with pytest.raises(Invalid):
        append(log.Paused(by_staff=True, after_restore=True))
    table.append(1, Action(OPERATOR, restore_pause(table.match.head)))
    with pytest.raises(Refusal, match="pause of a restore"):
        append(log.Resumed())
    append(log.Resumed(after_restore=True))

    assert agreement(turnlog, go_verifier, tmp_path)(record_of(table.entries)) == VALID
