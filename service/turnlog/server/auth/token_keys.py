"""The keys that sign tokens.

The first is token.key itself. Each later one is derived from that file and a random salt in the
database, so a rotation reaches every node with no file to hand out, and neither the file nor the
database is enough to make a token.
"""

import hmac
from collections.abc import Sequence

from turnlog.store.identity import Rotation

FIRST = 0
"""A key's id is the time from which it signs."""


class TokenKeys:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self.by_id = {FIRST: secret}
        self.ends: dict[int, int] = {}
        """When each key that has been replaced stops being accepted."""
        self.known_until = 0.0
        """A key that began later may be unknown to this node."""

    def learn(self, rotations: Sequence[Rotation], as_of: float) -> None:
        """Only adds, so a read that was overtaken by a later one brings no key back."""
        by_id, ends = dict(self.by_id), dict(self.ends)
        for start, salt, earlier_until in sorted(rotations):
            for earlier in filter(start.__gt__, by_id):
                ends[earlier] = min(ends.get(earlier, earlier_until), earlier_until)
            by_id[start] = hmac.digest(self._secret, b"turnlog token key v1\n" + salt, "sha256")
        self.by_id, self.ends, self.known_until = by_id, ends, max(as_of, self.known_until)

    def signing_at(self, now: int) -> int:
        return max(key_id for key_id in self.by_id if key_id <= now)
