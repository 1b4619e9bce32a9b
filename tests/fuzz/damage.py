"""Ways to damage bytes and JSON."""

from copy import deepcopy

SPLINTERS = (
    b"\n", b"\r\n", b"\x00", b"\xff\xfe", b"\xef\xbb\xbf", b"\xe2\x80\x94", b'"', b"\\", b"\\ud800",
    b"{", b"}", b"[" * 2000, b"]", b",", b":", b"=", b"-", b" ", b"9" * 5000, b"1e999", b"null",
)  # fmt: skip
VALUES = (
    None, True, 0, -1, 2**31, 2**63, 10**400, 0.5, float("inf"), float("nan"), "", "x", "AA==",
    "\x00", "\ud800", "é" * 300, "9999-99-99T00:00:00Z", [], [[]], [None], {}, {"": {}},
)  # fmt: skip


def damaged_bytes(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        end = at + rng.choice([0, 1, 1, 4, 60])
        data = rng.choice(
            [
                data[:at] + rng.randbytes(1) + data[at + 1 :],
                data[:at] + rng.choice(b"0123456789abcdefAQg").to_bytes() + data[at + 1 :],
                data[:at] + rng.choice(SPLINTERS) + data[end:],
                data[:at] + data[other : other + 40] + data[end:],
                data[:at] + data[end:],
                data[:at],
            ]
        )
    return data


def damaged_json(data, rng):
    """One value, at any depth, is dropped, or replaced by an odd one or by one of the others."""
    data = deepcopy(data)
    places = list(_places(data))
    (owner, key), (other, other_key) = rng.choice(places), rng.choice(places)
    if rng.random() < 0.2:
        del owner[key]
    else:
        owner[key] = deepcopy(rng.choice([rng.choice(VALUES), other[other_key]]))
    return data


def _places(data):
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from _places(data[key])
