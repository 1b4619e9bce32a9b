"""A page for one viewer holds nothing that the viewer could not see, in its source either."""

from pathlib import Path

import pytest

from tests.support.plugin import GAMES
from tests.viewer.pages import data_in, page_of, record_of, rows_of, simulated
from turnlog.engine import SPECTATOR, copy_of
from turnlog.match.aggregate import Match
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import BOT, Action
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.match.sight import REFEREE
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb
from turnlog.v1.audit_service_pb2 import RefusedCommand

GO = envelopes(GAMES["monopoly_go"])
IMAGES = range(3)


class Heist:
    """A match up to the start of its first heist."""

    def __init__(self):
        whole = simulated("monopoly_go")
        self.seed, self.match_state = whole[-1].header.seed, MatchState.opening(GAMES, whole[0])
        while not (
            self.match_state.state and self.match_state.state.target and self._both_dials_awaited()
        ):
            self.match_state = self.match_state.after(whole[self.match_state.seq])
        self.before = whole[: self.match_state.seq]
        self.attacker, self.target = self.match_state.state.attacker, self.match_state.state.target

    def _both_dials_awaited(self):
        return [decision.kind for decision in self.match_state.header.awaited] == ["dial", "dial"]

    def picking(self, image):
        action = Action.sending(BOT, self.attacker, GO.command(pb.SetDial(image=image)))
        after = Match.at(self.match_state, self.seed).append(action, 0, bytes([image] * 16))
        return [*self.before, after.entry]

    def second_try(self, image):
        command = GO.command(pb.SetDial(image=image))
        seq = len(self.before) + 1
        return RefusedCommand(seat=self.attacker, after_seq=seq, command=command, rule="GEN-1")


@pytest.fixture(scope="module")
def heist():
    return Heist()


@pytest.mark.parametrize("sealed", [False, True], ids=["referee's record", "own record"])
@pytest.mark.parametrize("role", ["attacker", "target", "spectator"])
def test_only_the_attackers_page_depends_on_the_image_that_it_picked(heist, role, sealed):
    viewer = getattr(heist, role, SPECTATOR)

    pages = {
        page_of(
            record_of(heist.picking(image), viewer if sealed else REFEREE),
            viewer,
            [heist.second_try(image)],
        )
        for image in IMAGES
    }

    assert len(pages) == (3 if role == "attacker" else 1)


def test_the_targets_page_holds_one_view_and_no_dice_counts_or_refusals(heist):
    record, refusals = record_of(heist.picking(2)), [heist.second_try(2)]

    whole = data_in(page_of(record, REFEREE, refusals))
    own = data_in(page_of(record, heist.target, refusals))

    name = f"Seat {heist.target}"
    assert [view["name"] for view in own["views"]] == [name]
    assert rows_of(own, name, "told")[-1][0][1] == f"Seat {heist.attacker} sets the dial in secret."
    for secret in (
        "sets the dial to the crown",
        "Pick the crown",
        "counts'",
    ):
        assert secret in str(whole)
        assert secret not in str(own)


def test_a_fault_does_not_quote_a_sealed_move_to_a_seat(heist):
    def forged(image):
        *before, last = heist.picking(image)
        body = copy_of(last.body)
        body.events[0].monopoly_go.dial_set.image = (image + 1) % 3
        return record_of([*before, Entry.seal(copy_of(last.header), body)])

    assert "the crown" in data_in(page_of(forged(2)))["verdict"]["headline"]
    assert len({page_of(forged(image), heist.target) for image in IMAGES}) == 1


def test_after_the_end_a_seats_page_counts_that_seats_dice():
    data = data_in(page_of(record_of(simulated("monza")), viewer=2))

    assert [tally["seat"] for tally in data["verdict"]["dice"]["tallies"]] == [2]


def test_the_command_warns_of_a_page_with_every_secret_of_a_running_match(turnlog, heist):
    Path("match.jsonl").write_bytes(record_of(heist.picking(2)))

    whole = turnlog("replay", "match.jsonl", "--html", "whole.html")
    public = turnlog("replay", "match.jsonl", "--html", "public.html", "--seat", 0)

    assert "every seat's secrets" in whole.err
    assert b"sets the dial to the crown" in Path("whole.html").read_bytes()
    assert (public.code, "secrets" in public.err) == (3, False)
    assert b"sets the dial to the crown" not in Path("public.html").read_bytes()
