import re
from contextlib import closing

import pytest

from tests.polyglot.projects import LANGUAGES, fresh_clone
from tests.polyglot.toolchains import BUILD_SECONDS, require, shell
from tests.support.relay import Cable, Relay

pytestmark = pytest.mark.timeout(BUILD_SECONDS)
CRASHING_SUBMIT = 6


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_readmes_example_finishes_its_match_through_a_crash(language, example, new_server):
    project, server = example(language), new_server()
    admin = server.client()

    def crash_once_the_move_is_stored(call, index):
        if call.method != "Submit" or len(relay.requests("Submit")) != CRASHING_SUBMIT:
            return False
        cable.close()
        server.crash_and_restart()
        cable.plug_in()
        return True

    with (
        closing(Relay(server.address, crash_once_the_move_is_stored)) as relay,
        closing(Cable(relay.port)) as cable,
    ):
        printed = shell(
            project.run,
            project.folder,
            TURNLOG_SERVER=f"127.0.0.1:{cable.port}",
            TURNLOG_TOKEN=admin.create_token(role="ROLE_SERVICE", subject="example").token,
        )

    refusal, *updates, ending = printed.splitlines()
    [match] = admin.list_matches().matches
    assert refusal.startswith("Refused by MK-10: You roll one die")
    assert ending == f"Seat {match.result.winners[0]} won match {match.match_id}"
    assert [int(re.match(r"\d+", line)[0]) for line in updates] == [*range(5, match.seq + 1)]
    assert len(relay.requests("Watch")) > 1

    submits = relay.requests("Submit")
    assert submits[CRASHING_SUBMIT] == submits[CRASHING_SUBMIT - 1]
    entries = admin.list_entries(match_id=match.match_id, page_size=1000).entries
    played = [e for e in entries if e.header.HasField("played") and e.header.actor.seat == 1]
    assert len(played) == len({submit.request_id for submit in submits[1:]})
    assert admin.verify_match(match_id=match.match_id).verdict.valid


def test_the_typescript_client_can_be_installed_as_a_link(tmp_path):
    require("node", "npm")
    clone, project = fresh_clone(tmp_path / "clone"), tmp_path / "project"
    project.mkdir()
    install = 'npm init --yes && npm install "$CHECKOUT/clients/typescript"'
    shell(install, project, CHECKOUT=str(clone))

    script = 'import("@turnlog/client").then((it) => console.log(typeof it.createClient))'

    assert shell(f"node -e '{script}'", project) == "function\n"
