"""Each new signing key is signed by the one before, so that trust in an old key carries on."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import NamedTuple, Self

from turnlog.audit.transparency.signing import Keys, Signer, is_signed, key_id, keys_by_id
from turnlog.engine import require

_LINE = re.compile(r"Succession:((?:\s*[A-Za-z0-9+/]){171}\s*=)?")


class Succession(NamedTuple):
    """`key`'s word that `next_key` signs after it."""

    key: bytes
    next_key: bytes
    signature: bytes

    @classmethod
    def sign(cls, signer: Signer, next_key: bytes) -> Self:
        return cls(signer.public_key, next_key, signer.sign(_text(signer.public_key, next_key)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        require(len(data) == 128, "", "a succession of keys is not 128 bytes long")
        return cls(data[:32], data[32:64], data[64:])

    @property
    def encoded(self) -> str:
        return b64encode(b"".join(self)).decode()

    @property
    def line(self) -> str:
        """For public.key, where readers of PEM pass over it."""
        return f"Succession: {self.encoded}\n"

    @property
    def holds(self) -> bool:
        return is_signed(self.key, self.signature, _text(self.key, self.next_key))


def _text(key: bytes, next_key: bytes) -> bytes:
    return f"turnlog succession v1\n{key.hex()}\n{next_key.hex()}\n".encode()


def successions_in(key_file: str) -> list[Succession]:
    found = _LINE.findall(key_file)
    require(all(found), "", "holds a damaged Succession line")
    return [Succession.from_bytes(b64decode(encoded)) for encoded in found]


class TwoSuccessors(Exception):
    """A trusted key has signed two others, so one of them is not the server's."""


class Keyring(dict[str, bytes]):
    """Trusted keys by id, with the successions that came with them and the ids to distrust."""

    def __init__(
        self, keys: Keys, successions: Iterable[Succession] = (), dropped: Iterable[str] = ()
    ) -> None:
        self.successions = list(successions)
        # To take a key's block out of public.key is to drop it, too.
        named = {key_id(key) for each in self.successions for key in (each.key, each.next_key)}
        self.dropped = {*dropped, *(named - keys.keys())}
        super().__init__({name: key for name, key in keys.items() if name not in self.dropped})


def with_successors(trusted: Keys, offered: Iterable[Succession]) -> Keyring:
    """The trusted keys, and all that they lead to. Raises TwoSuccessors."""
    own = trusted if isinstance(trusted, Keyring) else Keyring(trusted)
    successions = list(dict.fromkeys([*own.successions, *offered]))
    keys, waiting = dict(own), list(own.values())
    for key in waiting:
        signed = (each.next_key for each in successions if each.key == key and each.holds)
        successors = keys_by_id(signed)
        if len(successors) > 1:
            one, other, *_ = successors
            raise TwoSuccessors(f"Key {key_id(key)} has signed two successors, {one} and {other}.")
        for name in successors.keys() - keys.keys() - own.dropped:
            keys[name] = successors[name]
            waiting.append(successors[name])
    return Keyring(keys, own.successions, own.dropped)
