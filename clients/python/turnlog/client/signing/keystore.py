"""The folder in which a device keeps its seats: `<match id>/<key id>/`, for each of them."""

import json
import re
import shutil
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from turnlog.client.errors import BrokenHistory, TurnlogError
from turnlog.client.signing.formats import key_id
from turnlog.client.signing.seat import Answer, Seat, Sent
from turnlog.common.files import sync_folder, write_file
from turnlog.v1.log_pb2 import Receipt

_MATCH_ID = re.compile(r"[0-9a-f-]{36}")


class SeatFolder:
    """Threads and processes may share it. Nobody holds its lock while a call is under way."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path / "seat.json"

    def read(self) -> Seat:
        try:
            seat = Seat(**json.loads(self._file.read_bytes()))
            seat.sent = {key: Sent(**sent) for key, sent in vars(seat)["sent"].items()}
            seat.unrecorded = [Answer(**answer) for answer in vars(seat)["unrecorded"]]
            seat.roster = seat.roster and (seat.roster[0], seat.roster[1])
        except (ValueError, TypeError, AttributeError):
            message = f"{self._file} is damaged. Remove its folder, and ask for a new key."
            raise TurnlogError(message) from None
        return seat

    def write(self, seat: Seat) -> None:
        write_json(self._file, asdict(seat))

    @contextmanager
    def changing(self) -> Iterator[Seat]:
        """What the block changes is on disk when it ends. If it raises, nothing is."""
        with FileLock(self.path / "lock"):
            seat = self.read()
            before = asdict(seat)
            yield seat
            if asdict(seat) != before:
                self.write(seat)

    def keep(self, receipt: Receipt) -> None:
        """Keep the first signed receipt and the latest, in the form that `verify` takes."""
        kept = {
            "match_id": receipt.match_id,
            "seq": receipt.seq,
            "hash": receipt.hash.hex(),
            "time": receipt.signature.time.ToMilliseconds(),
            "key_id": receipt.signature.key_id,
            "signature": b64encode(receipt.signature.value).decode(),
        }
        with self.changing() as seat:
            try:
                seat.expect(receipt.seq, receipt.hash)
            except BrokenHistory:
                write_json(self.path / "conflicting-receipt.json", kept)
                raise
            first, latest = self.path / "first-receipt.json", self.path / "receipt.json"
            if not first.exists():
                write_json(first, kept)
            if receipt.seq > seat.receipt_seq:
                write_json(latest, kept)
                seat.receipt_seq = receipt.seq

    def remove(self) -> None:
        shutil.rmtree(self.path)


class Keystore:
    def __init__(self, path: Path) -> None:
        self.path = path

    def of(self, match_id: str) -> list[SeatFolder]:
        files = (self.path / match_id).glob("*/seat.json") if _MATCH_ID.fullmatch(match_id) else ()
        return [SeatFolder(file.parent) for file in sorted(files)]

    def add(self, seat: Seat) -> SeatFolder:
        if not _MATCH_ID.fullmatch(seat.match_id):
            raise TurnlogError(f"{seat.match_id[:64]!r} is not the id of a match.")
        folder = SeatFolder(self.path / seat.match_id / key_id(seat.public_key))
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder.path / "lock"):
            folder.write(seat)
        for parent in folder.path.parents[:2]:
            sync_folder(parent)
        return folder


def write_json(path: Path, content: object) -> None:
    write_file(path, json.dumps(content) + "\n", private=True)
