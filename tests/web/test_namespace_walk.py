"""Every RPC, on both ports, with the tokens of another namespace."""

from contextlib import closing

import grpc
import pytest
from google.protobuf.json_format import ParseDict
from google.protobuf.message_factory import GetMessageClass
from google.rpc.code_pb2 import NOT_FOUND, OK, PERMISSION_DENIED
from google.rpc.status_pb2 import Status

from tests.support.playing import ended_hands, start_hands
from tests.web.wire import METHODS, Http
from turnlog.client import RuleRefused

PLAYER, LABEL = "their-player", "their-label"
FIELDS = {
    "seat": 1,
    "seq": 4,
    "game": "hands",
    "player_id": PLAYER,
    "request_id": "theirs",
    "reason": "None.",
    "void_match": True,
    "remove": True,
    "role": "ROLE_SEAT",
    "enrolment": {"links": 1},
    "command": {"resign": {}},
    "with_labels": True,
    "with_events": True,
}
"""Enough for each request to get as far as its match."""

FOR_SEATS_ALONE = {"OfferRematch", "DeclineRematch"}
CARRIED = {"SubmitRequest", "WatchStart", "WatchRequest"}
NAME_NO_MATCH = {"ListNamespaces", "UpdateNamespace", "DeleteNamespace",
    "ListGames", "GetGame", "CreateMatch", "ListMatches", "ReadLog", "GetPublicKeys",
    "GetCheckpoint", "GetConsistencyProof", "GetCaller", "RevokeToken", "RotateTokenKey",
}  # fmt: skip


def fields_for(message, match_id):
    """A request's fields, and those of the requests that it carries."""
    values = FIELDS | {"match_id": match_id}
    fields = {name: values[name] for name in message.fields_by_name if name in values}
    if "seat" in fields and message.name != "JoinMatchRequest":
        fields.pop("player_id", None)
    for field in message.fields:
        if field.message_type and field.message_type.name in CARRIED:
            inner = fields_for(field.message_type, match_id)
            fields[field.name] = [inner] if field.is_repeated else inner
    return fields


def over_grpc(server, token, method, data):
    path, messages = f"/{method.containing_service.full_name}/{method.name}", []
    with closing(grpc.insecure_channel(server.address)) as channel:
        metadata = [("authorization", f"Bearer {token}")]
        try:
            messages.extend(channel.stream_stream(path)(iter([data]), 60, metadata))
        except grpc.RpcError as error:
            return messages, Status.FromString(
                dict(error.trailing_metadata())["grpc-status-details-bin"]
            )
    return messages, Status()


def over_http(server, token, method, data):
    return Http(server, token).grpc_web(method.name, data)


def to_replay(server, token, method, data):
    return Http(server, token).grpc_web("/replay", data)


ROUTES = [(over_grpc, method) for method in METHODS.values()]
ROUTES += [(over_http, method) for method in METHODS.values() if not method.client_streaming]
ROUTES.append((to_replay, METHODS["ExportRecord"]))


def answer(server, token, route, match_id):
    """The status code, and every byte that came back."""
    send, method = route
    request = GetMessageClass(method.input_type)()
    ParseDict(fields_for(method.input_type, match_id), request)
    messages, status = send(server, token, method, request.SerializeToString())
    return status.code, b"".join([*messages, status.SerializeToString()])


def matches_of(owner):
    named = {"player_ids": [PLAYER, "bo"], "labels": {"cup": LABEL}}
    running, paused = start_hands(owner, **named), start_hands(owner, **named)
    owner.pause_match(match_id=paused)
    with pytest.raises(RuleRefused):
        owner.submit(match_id=paused, seat=1, command={"resign": {}}, decision_id=99)
    lobby = owner.create_match(game="hands", **named).match.match_id
    return [lobby, running, paused, ended_hands(owner, **named)]


def tokens_of(server, namespace):
    admin = server.client_as("admin", namespace=namespace)
    roles = ("service", "auditor", "support")
    return [
        admin.token,
        *(admin.create_token(role=f"ROLE_{role.upper()}", subject=role).token for role in roles),
        admin.create_token(role="ROLE_SEAT", match_id=start_hands(admin), seat=1).token,
        admin.create_invitation(match_id=admin.create_match(game="hands").match.match_id).token,
    ]


@pytest.mark.parametrize(("theirs", "ours"), [("a", "b"), ("c", "default"), ("default", "d")])
def test_a_match_of_another_namespace_is_answered_like_one_that_never_was(site, theirs, ours):
    owner = site.client_as("service", namespace=theirs)
    matches = matches_of(owner)
    before = [owner.get_match(match_id=match_id) for match_id in matches]
    admin, *others = tokens_of(site, ours)
    never = "00000000" + start_hands(site.client(admin))[8:]

    for route in ROUTES:
        name = route[1].name
        assert (name in NAME_NO_MATCH) != (never in str(fields_for(route[1].input_type, never)))
        for token in (admin, *others):
            code, expected = answer(site, token, route, never)
            if name in NAME_NO_MATCH:
                assert not any(id_.encode() in expected for id_ in matches), name
                assert LABEL.encode() not in expected, name
                continue
            if token == admin and name not in FOR_SEATS_ALONE:  # It is good enough to be looked up.
                assert code in (NOT_FOUND, OK), (name, expected)
                assert b"There is no match" in expected, name
            assert code in (NOT_FOUND, OK, PERMISSION_DENIED), (name, expected)
            for match_id in matches if token == admin else matches[1::2]:
                said = answer(site, token, route, match_id)[1]
                assert said.replace(match_id.encode(), never.encode()) == expected, name

    assert [owner.get_match(match_id=match_id) for match_id in matches] == before
    assert answer(site, owner.token, ROUTES[-1], matches[-1])[0] == OK
