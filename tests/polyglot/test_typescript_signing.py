import json

import pytest

from tests.polyglot import projects
from tests.polyglot.toolchains import BUILD_SECONDS, shell
from tests.support.playing import headers

pytestmark = pytest.mark.timeout(BUILD_SECONDS)


def test_it_keeps_to_the_vectors_and_signs_a_match(example, server, client, turnlog, tmp_path):
    project = projects.driver("typescript", example("typescript"), tmp_path, "signed.mts")

    where = {"TURNLOG_SERVER": server.address, "TURNLOG_TOKEN": client.token}
    match_id = shell(project.run, project.folder, **where).strip()

    seats = client.verify_match(match_id=match_id).verdict.seats
    links = sum(bool(h.link) and h.HasField("played") for h in headers(client, match_id))
    # Two first links, 22 moves, a proposal, its answer, and leaving.
    assert sum(seat.signed_entries for seat in seats) == 27
    assert sum(seat.dice_by_own_link for seat in seats) == links > 5
    turnlog("export", match_id, "-o", "match.jsonl", f"--data={server.data}")
    checked = turnlog("verify", "match.jsonl", "--receipt=receipt.json", f"--data={server.data}")
    assert (checked.code, "agrees with the kept receipt" in checked.out) == (0, True)


def test_processes_may_share_a_folder_of_seat_keys(example, tmp_path):
    store = example("typescript").folder / "node_modules/@turnlog/client/dist/folder_store.js"
    (tmp_path / "add.mjs").write_text(
        f"import {{ folderStore }} from {json.dumps(store.as_uri())};\n"
        f"import {{ Seat }} from {json.dumps((store.parent / 'signing/seat.js').as_uri())};\n"
        "for (let n = 0; n < 50; n++) await folderStore('keys').change('m', async (seats) => {"
        "  (seats[0] ??= (await Seat.create('m', 0)).state).used++; });"
    )

    shell("node add.mjs & node add.mjs; wait", tmp_path)

    [file] = tmp_path.glob("keys/m/*/seat.json")
    assert json.loads(file.read_text())["used"] == 100
