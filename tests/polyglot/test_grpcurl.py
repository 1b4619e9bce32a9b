import json

from tests.polyglot.toolchains import require, shell, shell_blocks


def test_the_pages_lines_play_a_match_through_reflection_alone(new_server, turnlog, tmp_path):
    require("grpcurl", "jq")
    server = new_server()

    printed = shell(
        "".join(shell_blocks("docs/start/grpcurl.md")),
        tmp_path,
        TURNLOG_SERVER=server.address,
        TURNLOG_TOKEN=(server.data / "admin.token").read_text().strip(),
    )

    for expected in ("turnlog.v1.MatchService", "BuyNothing", '"monza"', "RULE_REFUSED", "MK-10"):
        assert expected in printed
    assert json.loads(printed.splitlines()[-1])["reason"] == "END_REASON_RULES"
    assert turnlog("verify", "match.jsonl", "--key", server.data / "public.key").code == 0
