"""Ed25519, less the keys and signatures on which its implementations disagree."""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

_PRIME = 2**255 - 19
_GROUP_ORDER = 2**252 + 27742317777372353535851937790883648493
_ORDER_8 = 0x7A03AC9277FDC74EC6CC392CFA53202A0F67100D760B3CBA4FD84D3D706A17C7
_SMALL_ORDER = frozenset({0, 1, _PRIME - 1, _ORDER_8, _PRIME - _ORDER_8})
"""The y of each of the eight points of small order. Anyone can sign for such a key."""


def is_sound_point(encoded: bytes) -> bool:
    y = int.from_bytes(encoded, "little") % 2**255
    return len(encoded) == 32 and y < _PRIME and y not in _SMALL_ORDER


def is_strictly_signed(public_key: bytes, signature: bytes, message: bytes) -> bool:
    is_canonical = len(signature) == 64 and int.from_bytes(signature[32:], "little") < _GROUP_ORDER
    if not (is_canonical and is_sound_point(public_key) and is_sound_point(signature[:32])):
        return False
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True
