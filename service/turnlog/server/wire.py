"""Puts serialised messages inside others without parsing them. Protobuf merges what is joined."""


def field_of(number: int, data: bytes) -> bytes:
    """A message with one field, which holds these bytes. The field's number must be below 16."""
    head, size = [number << 3 | 2], len(data)
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes((*head, size)) + data
