import hashlib
import hmac
from collections import Counter
from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import pytest

from turnlog.audit.dice_stats import chi_squared_tail, p_value, tally
from turnlog.audit.wording.dice import tally_in_words
from turnlog.engine import chance
from turnlog.engine.chance import Dice, dice_key, draw
from turnlog.v1.log_pb2 import Body

KEY = dice_key("match", bytes(32), [b"", b"ab"])
SUSPICIOUS = 1e-4


def test_the_key_and_a_draw_are_as_the_format_says():
    parts = b"\0\0\0\x0fturnlog dice v1" + b"\0\0\0\5match" + b"\0\0\0\x20" + bytes(32)
    key = hashlib.sha256(parts + b"\0\0\0\0" + b"\0\0\0\2ab").digest()
    block = hmac.new(key, bytes(7) + b"\5" + bytes(4), "sha256").digest()

    assert key == KEY
    assert draw(KEY, 5, 6) == int.from_bytes(block[:8]) % 6 + 1


def test_moving_bytes_from_one_contribution_to_another_changes_the_key():
    keys = {
        dice_key("match", bytes(32), parts) for parts in ([b"a", b"b"], [b"ab", b""], [b"", b"ab"])
    }

    assert len(keys) == 3


def test_a_value_that_would_favour_the_low_faces_is_drawn_again(monkeypatch):
    blocks = iter([(2**64 - 4).to_bytes(8), (2**64 - 5).to_bytes(8)])
    monkeypatch.setattr(chance.hmac, "new", lambda *_: SimpleNamespace(digest=lambda: next(blocks)))

    assert draw(KEY, 0, 6) == 6


@pytest.mark.parametrize("sides", [2, 3, 6, 16])
def test_faces_and_pairs_of_successive_faces_are_even(sides):
    faces = [draw(KEY, n, sides) for n in range(60_000)]
    pairs = Counter(list(pairwise(faces))[::2])

    assert set(faces) == set(range(1, sides + 1))
    assert p_value(list(Counter(faces).values())) > SUSPICIOUS
    assert len(pairs) == sides**2
    assert p_value(list(pairs.values())) > SUSPICIOUS


def test_the_first_die_is_even_across_matches():
    faces = Counter(draw(dice_key("match", n.to_bytes(32), []), 0, 6) for n in range(30_000))

    assert p_value(list(faces.values())) > SUSPICIOUS


def test_every_order_of_a_shuffle_is_equally_likely():
    dice = Dice(Body(), partial(draw, KEY), 6)
    orders = Counter(tuple(dice.shuffled("abcd")) for _ in range(12_000))

    assert len(orders) == 24
    assert p_value(list(orders.values())) > SUSPICIOUS


def test_the_same_test_notices_a_die_that_is_two_points_off():
    assert p_value([9_760] * 5 + [11_200]) < SUSPICIOUS


@pytest.mark.parametrize(
    ("statistic", "freedom", "tail"),
    [(3.841, 1, 0.05), (5.991, 2, 0.05), (11.070, 5, 0.05), (20.515, 5, 0.001), (18.307, 10, 0.05)],
)
def test_the_tail_agrees_with_the_standard_tables(statistic, freedom, tail):
    assert chi_squared_tail(statistic, freedom) == pytest.approx(tail, rel=1e-3)


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ([9, 0, 0, 0, 0, 0], "too few rolls to judge"),
        ([10, 12, 8, 11, 9, 10], "ordinary: fair dice look at least this uneven 96% of the time"),
        (
            [20, 8, 8, 8, 8, 8],
            "uneven, as luck sometimes is: fair dice look like this for about 1 player in 29",
        ),
        ([35, 5, 5, 5, 5, 5], "very uneven"),
    ],
)
def test_a_tally_is_put_in_a_laymans_words(counts, words):
    assert tally_in_words(tally(1, counts), seats=2).lower().startswith(words)
