"""Checkpoints: the tree's size and root, as a C2SP signed note."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Self

from turnlog.audit.transparency.signing import Keys, Signer, is_signed
from turnlog.engine import Invalid, require

_ED25519 = b"\x01"
_DASH = "\N{EM DASH}"
_BASE64 = "[A-Za-z0-9+/]+={0,2}"
_TEXT = re.compile(r"([!-*,-~]{1,200})\n(0|[1-9][0-9]{0,17})\n([A-Za-z0-9+/]{43}=)\n(?:[^\n]+\n)*")
_SIGNATURE = re.compile(rf"{_DASH} ([^\s+]+) ({_BASE64})")


def _key_hint(origin: str, public_key: bytes) -> bytes:
    return sha256(origin.encode() + b"\n" + _ED25519 + public_key).digest()[:4]


def verifier_key(origin: str, public_key: bytes) -> str:
    """The key in the one-line form that other signed-note tools take."""
    encoded = b64encode(_ED25519 + public_key).decode()
    return f"{origin}+{_key_hint(origin, public_key).hex()}+{encoded}"


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    """Names the log. A log never signs two checkpoints that contradict each other."""
    size: int
    root: bytes
    note: str
    """The whole signed text."""

    @classmethod
    def sign(cls, origin: str, size: int, root: bytes, signer: Signer) -> Self:
        text = f"{origin}\n{size}\n{b64encode(root).decode()}\n"
        signature = _key_hint(origin, signer.public_key) + signer.sign(text.encode())
        return cls(
            origin, size, root, f"{text}\n{_DASH} {origin} {b64encode(signature).decode()}\n"
        )

    @classmethod
    def parse(cls, note: str) -> Self:
        """Read a note, without checking who signed it."""
        text, gap, signatures = note.rpartition("\n\n")
        found = _TEXT.fullmatch(text + "\n")
        if found is None or not gap:
            raise Invalid("checkpoint", "is not an origin, a size and a root, then a blank line")
        lines = signatures.split("\n")
        well_formed = all(_SIGNATURE.fullmatch(line) for line in lines[:-1])
        require(well_formed and lines[:-1] and not lines[-1], "checkpoint", "has no signature line")
        return cls(found[1], int(found[2]), b64decode(found[3]), note)

    @classmethod
    def mended(cls, text: str) -> Self:
        """Read a note that an editor or a mail program has saved. Spacing is put back as it was
        signed, and so is a dash that another character set has garbled."""
        lines = [line.strip() for line in text.split("\n") if line.strip()]
        words = [line.split() for line in lines[3:]]
        signatures = [f"{_DASH} {line[-2]} {line[-1]}" for line in words if len(line) >= 2]
        return cls.parse("\n".join([*lines[:3], "", *signatures, ""]))

    @property
    def text(self) -> str:
        """The part that is signed."""
        return self.note.rpartition("\n\n")[0] + "\n"

    @property
    def signature_lines(self) -> list[str]:
        return self.note.rpartition("\n\n")[2].split("\n")[:-1]

    def with_lines(self, lines: Iterable[str]) -> Self:
        """The same checkpoint, with more signatures."""
        every = dict.fromkeys([*self.signature_lines, *lines])
        return replace(self, note="\n".join([self.text, *every, ""]))

    def is_signed_by(self, keys: Keys) -> bool:
        lines = "\n".join(self.signature_lines)
        signatures = [
            b64decode(encoded)
            for name, encoded in _SIGNATURE.findall(lines)
            if name == self.origin and len(encoded) == 92 and encoded[-2:] != "=="
        ]
        return any(
            signature[:4] == _key_hint(self.origin, key)
            and is_signed(key, signature[4:], self.text.encode(errors="replace"))
            for signature in signatures
            for key in keys.values()
        )
