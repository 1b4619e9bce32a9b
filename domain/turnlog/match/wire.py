"""Puts serialised messages inside others without parsing them. Protobuf merges what is joined."""

from functools import lru_cache

from google.protobuf.message import Message


def field_of(number: int, data: bytes) -> bytes:
    """A message with one field, which holds these bytes."""
    return _head(number, len(data)) + data


@lru_cache(maxsize=4096)
def _head(number: int, size: int) -> bytes:
    head = bytearray()
    for value in (number << 3 | 2, size):
        while value > 127:
            head.append(value & 127 | 128)
            value >>= 7
        head.append(value)
    return bytes(head)


def serialised(message: Message | bytes) -> bytes:
    return message if isinstance(message, bytes) else message.SerializeToString()
