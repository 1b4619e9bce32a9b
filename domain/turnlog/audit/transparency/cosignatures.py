"""Witnesses' keys and cosignatures, as C2SP tlog-cosignature defines them."""

import re
from base64 import b64decode, b64encode
from hashlib import sha256
from typing import NamedTuple, Self

from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.signing import is_signed
from turnlog.engine import Invalid, quoted, require
from turnlog.match.model.times import LATEST_TIME

_BASE64 = r"(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
KEY = rf"([!-*\--~]{{1,200}})\+([0-9a-f]{{8}})\+({_BASE64})"
_COSIGNATURE_V1, _ML_DSA = b"\x04", b"\x06"


class Cosignature(NamedTuple):
    line: str
    time: int
    """By the witness's clock, in milliseconds."""


class Witness(NamedTuple):
    name: str
    public_key: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a verifier key, in the form that a witness publishes."""
        if (found := re.fullmatch(KEY, text.strip())) is None:
            raise Invalid(
                "--witness", f"must be a key like NAME+1a2b3c4d+BASE64, not {quoted(text)}"
            )
        encoded = b64decode(found[3])
        unsupported = (
            f"the key of {found[1]} is an ML-DSA key. Ask the witness for its Ed25519 key."
        )
        require(encoded[:1] != _ML_DSA, "--witness", unsupported)
        is_cosigner = encoded[:1] == _COSIGNATURE_V1
        require(is_cosigner, "--witness", f"the key of {found[1]} is not one for cosignatures")
        witness = cls(found[1], encoded[1:])
        is_whole = len(witness.public_key) == 32 and witness.hint.hex() == found[2]
        require(is_whole, "--witness", f"the key of {found[1]} is mistyped: its parts do not agree")
        return witness

    @property
    def hint(self) -> bytes:
        return sha256(f"{self.name}\n".encode() + _COSIGNATURE_V1 + self.public_key).digest()[:4]

    def __str__(self) -> str:
        encoded = b64encode(_COSIGNATURE_V1 + self.public_key).decode()
        return f"{self.name}+{self.hint.hex()}+{encoded}"

    def cosignature_on(self, checkpoint: Checkpoint) -> Cosignature | None:
        for line in checkpoint.signature_lines:
            _, name, encoded = line.split(" ")
            if name != self.name or not re.fullmatch("[^=]{102}==", encoded):
                continue
            data = b64decode(encoded)
            seconds = int.from_bytes(data[4:12])
            message = f"cosignature/v1\ntime {seconds}\n{checkpoint.text}".encode(errors="replace")
            is_own = data[:4] == self.hint and is_signed(self.public_key, data[12:], message)
            if is_own and seconds * 1000 <= LATEST_TIME:
                return Cosignature(line, seconds * 1000)
        return None
