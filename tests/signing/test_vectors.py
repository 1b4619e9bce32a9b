"""The server's code and the Python client's, against the vectors that every client shares."""

import json
from base64 import b64decode

import pytest

from tests.support.records import verdict_of
from tests.vectors import make_signed_play
from tests.vectors.make_signed_play import P
from turnlog.audit.transparency.signing import keys_by_id, to_pem
from turnlog.client import BrokenHistory
from turnlog.client.signing.handover import seat_in
from turnlog.client.signing.seat import Seat
from turnlog.client.signing.server_keys import ServerKeys
from turnlog.client.signing.steps import advance
from turnlog.match.signed.keys import is_sound_point, is_strictly_signed
from turnlog.match.signed.links import draws_with_link, draws_without_link, link_before
from turnlog.match.signed.statement import statement
from turnlog.storage.v1.storage_pb2 import Signing
from turnlog.v1 import log_pb2 as log
from turnlog.v1.audit_service_pb2 import GetPublicKeysResponse

VECTORS = json.loads(make_signed_play.FILE.read_text())
MATCH_ID, PUBLIC_KEY = VECTORS["match_id"], bytes.fromhex(VECTORS["public_key"])
raw = bytes.fromhex

CHANGES = {
    "play protobuf": {"played": {}},
    "play json": {"played": {}},
    "resign": {"resigned": {}},
    "leave": {"left": {}},
    "reclaim": {"reclaimed": {}},
    "start": {"seats_closed": {}},
    "reveal": {"revealed": {}},
    "propose 1 0": {"proposed": {"kind": 1}},
    "propose 3 12": {"proposed": {"kind": 3, "to_seq": 12}},
    "answer 15 1": {"answered": {"proposal_id": 15, "accept": True}},
    "answer 15 0": {"answered": {"proposal_id": 15}},
}


def device(chain, protocol=2):
    secrets = {"private_key": VECTORS["private_key"], "last_link": chain["last_link"]}
    return Seat(MATCH_ID, chain["links"], number=2, protocol=protocol, **secrets)


def test_the_file_is_what_its_script_writes():
    assert make_signed_play.vectors().items() <= VECTORS.items()


def test_chains():
    links, long = VECTORS["chain"]["from_commitment"], VECTORS["long_chain"]

    assert [device(VECTORS["chain"]).link(number).hex() for number in range(4)] == links
    assert [link_before(MATCH_ID, PUBLIC_KEY, raw(link)).hex() for link in links[1:]] == links[:-1]
    assert device(long).enrolment.commitment.hex() == long["commitment"]
    assert device(long).link(1).hex() == long["first_link"]


@pytest.mark.parametrize(
    "case", VECTORS["statements"] + VECTORS["version_3"]["statements"], ids=lambda c: c["action"]
)
def test_statements(case):
    action, command = case["action"], raw(case["command"])

    link, protocol = raw(case.get("link", "")), 3 if "link" in case else 2
    named = case["seq"], case["hash"]
    signed = device(VECTORS["chain"], protocol).sign(action, command, named, link)
    if action == "play json":
        signed.command_json = command.decode()

    header = log.Header(
        match_id=MATCH_ID, actor={"seat": case["seat"]}, link=link, **CHANGES[action]
    )
    assert signed.signature.hex() == case["signature"]
    assert statement(header, signed, has_marks=protocol == 3).hex() == case["bytes"]
    assert is_strictly_signed(PUBLIC_KEY, signed.signature, raw(case["bytes"]))


def test_bad_keys_and_signatures():
    assert not any(is_sound_point(raw(case["public_key"])) for case in VECTORS["bad_keys"])
    for case in VECTORS["bad_signatures"]:
        parts = (raw(case[name]) for name in ("public_key", "signature", "bytes"))
        assert not is_strictly_signed(*parts), case["why"]


def test_the_keys_of_small_order_are_those_of_the_curve():
    d = -121665 * pow(121666, -1, P) % P

    def doubled(y):
        xx = (y * y - 1) * pow(d * y * y + 1, -1, P)
        return (y * y + xx) * pow(2 + xx - y * y, -1, P) % P

    keys = [case["public_key"] for case in VECTORS["bad_keys"] if case["why"] == "of small order"]
    ys = {int.from_bytes(raw(key), "little") % 2**255 for key in keys}

    assert len(ys) == 5
    assert {doubled(doubled(doubled(y))) for y in ys} == {1}


def test_dice():
    linked, unlinked = VECTORS["dice"]
    key, links = raw(linked["match_key"]), [raw(link) for link in linked["links"]]
    signing = Signing(
        seats=[{"tip": link or b"a commitment", "revealed": bool(link)} for link in links],
        links=[{"seq": 7, "links": [b"the link before", *links[1:]]}],
    )

    with_link = draws_with_link(key, signing, log.Header(), 1, links[0], 9, 40)
    without = draws_without_link(key, signing, [])

    assert [with_link(n, 6) for n in range(40, 52)] == linked["faces"]
    assert [without(n, 6) for n in range(40, 52)] == unlinked["faces"]


def test_a_receipt_and_a_succession(tmp_path):
    case = VECTORS["version_3"]["receipts"]
    first, second = map(raw, case["keys"])
    fields = case["receipt"]
    signature = log.Signature(key_id=fields["key_id"], value=raw(case["signature"]))
    signature.time.FromMilliseconds(fields["time"])
    receipt = log.Receipt(match_id=MATCH_ID, seq=17, hash=raw(fields["hash"]), signature=signature)

    def check(succession):
        steps = ServerKeys(tmp_path, "", to_pem(first)).check(receipt, MATCH_ID)
        advance(steps, None)
        return advance(
            steps, GetPublicKeysResponse(keys=[{"value": second, "succession": succession}])
        )

    assert check(raw(case["succession"])) == (True, None)
    with pytest.raises(BrokenHistory, match="does not follow from server_key"):
        check(first + second + bytes(64))


def test_a_seat_that_was_handed_over_follows_its_match():
    match = VECTORS["match_3"]
    seat = seat_in(match["handover"])

    for line in match["record"][1:-1]:
        seat.follow(b64decode(line["header"]))

    assert (seat.number, seat.used, seat.promised) == (1, match["devices"][2]["used"], {})


@pytest.mark.parametrize(("name", "protocol"), [("match", 2), ("match_3", 3)])
def test_the_match_verifies_and_a_device_follows_it(name, protocol):
    match = VECTORS[name]
    record = "\n".join(map(json.dumps, match["record"])).encode()

    assert verdict_of(record, keys_by_id([raw(match["server_key"])])).valid
    for case in match["devices"]:
        secrets = {name: case[name] for name in ("private_key", "last_link", "links")}
        seat = Seat(MATCH_ID, released=case["used"], protocol=protocol, **secrets)
        for line in match["record"][1:-1]:
            seat.follow(b64decode(line["header"]))
        assert (seat.number, seat.used) == (case["seat"], case["used"])
