"""JSON over HTTP is read by the same rules as an options file."""

import json
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.playing import start
from turnlog.client import InvalidRequest
from turnlog.common.folder import admin_token, http_url


def create(site, fields):
    headers = {
        "authorization": f"Bearer {admin_token(site.data)}",
        "content-type": "application/json",
    }
    with closing(HTTPConnection(http_url(site.data).removeprefix("http://"))) as connection:
        body = f'{{"game": "monopoly", {fields}}}'.encode()
        connection.request("POST", "/turnlog.v1.MatchService/CreateMatch", body, headers)
        return json.loads(connection.getresponse().read())


def options(fields):
    return f'"options": {{"monopoly": {{{fields}}}}}'


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ('"start": true, "start": false', "'start' is given twice"),
        ('"playerIds": ["a"], "player_ids": ["b"]', "player_ids: is given twice"),
        ('"bots": {"2": "BOT_STANDARD", "02": "BOT_RANDOM"}', "is given twice"),
        (options('"startingCash": "2.000"'), "starting_cash: must be a whole number"),
        (options('"startingCash": 2.000'), "starting_cash: must be a whole number"),
        (options('"startingCash": null'), "starting_cash: is null"),
        (options(f'"startingCash": {"9" * 9000}'), "digits"),
        ('"bots": {"2": 1.9}', "must be"),
        ('"bots": {"2": true}', "must be"),
        ('"labels": ' + "[" * 300_000 + "]" * 300_000, "nested too deeply"),
        ('"labels": {"a": "\\ud800"}', "is not a valid"),
    ],
    ids=lambda value: value[:40],
)
def test_what_could_be_misread_is_refused(site, fields, cause):
    answer = create(site, fields)

    assert answer.get("code") == "invalid_argument"
    assert cause in answer["message"]


@pytest.mark.parametrize("bot", ['"standard"', '"BOT_STANDARD"', '"Standard"'])
def test_an_enum_may_have_the_short_name_that_the_catalog_lists(site, bot):
    match = create(site, f'"seats": 2.0, "bots": {{"2": {bot}}}, "clock": null')["match"]

    assert match["seats"][1]["bot"] == "BOT_STANDARD"


def test_a_signed_command_in_json_is_held_to_the_same_rules(site):
    admin = site.client()
    match_id = start(admin, "monopoly")
    signed = {"command_json": '{"monopoly": {"bid": {"amount": "2.000"}}}'}

    with pytest.raises(InvalidRequest, match="amount: must be a whole number"):
        admin.submit(match_id=match_id, seat=1, signed=signed)
