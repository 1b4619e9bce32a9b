"""Reads the files that a check is given: records, keys, receipts and checkpoints."""

import errno
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from google.protobuf.json_format import ParseDict, ParseError

from turnlog.audit.records.reading import read_record, receipt_from_json
from turnlog.audit.records.record import Record
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.cosignatures import Witness
from turnlog.audit.transparency.signing import Keys, from_pem, key_id
from turnlog.audit.transparency.succession import Keyring, successions_in
from turnlog.cli.arguments import Args, Parser
from turnlog.cli.files.parsing import parse_json
from turnlog.common.files import MIB, decode, read_file, read_stream
from turnlog.common.folder import PUBLIC_KEY, default_folder
from turnlog.engine import Invalid, quoted, require
from turnlog.engine.errors import Unsupported
from turnlog.match.model.times import LATEST_TIME, millis
from turnlog.v1.log_pb2 import Receipt

RECORD_MIB = 256
"""Room for a match at the default entry limit, even if the file was saved as UTF-16."""
RECORD_VARIABLE = "TURNLOG_MAX_RECORD_MIB"


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name in front of whatever is wrong with it."""
    try:
        yield
    except (Invalid, Unsupported) as fault:
        raise Invalid(str(path), str(fault)) from None
    except BrokenPipeError:
        raise  # That is about the output, not the file.
    except OSError as error:
        raise Invalid(str(path), error.strerror or "cannot be read") from None


def _read(path: Path, limit: int = MIB) -> str:
    data = read_stream(sys.stdin.buffer, limit, "-") if str(path) == "-" else read_file(path, limit)
    return decode(data, str(path))


def records_among(paths: list[Path]) -> list[Path]:
    """A folder stands for its .jsonl files. A key beside records, as in `DIR/*`, is passed over."""
    files = []
    for path in paths:
        if str(path) != "-" and path.is_dir():
            with about(path):
                inside = sorted(file for file in path.iterdir() if file.suffix.lower() == ".jsonl")
                require(inside, "", "is a folder with no .jsonl file in it")
            files += inside
        else:
            files.append(path)
    return [file for file in files if not _is_key(file)] or files


def _is_key(path: Path) -> bool:
    """By its content too, so that no damaged record escapes its check by its name."""
    try:
        return path.suffix == ".key" and path.is_file() and bool(_load_keys(path))
    except Invalid:
        return False


def load_record(path: Path) -> Record:
    limit = os.environ.get(RECORD_VARIABLE) or str(RECORD_MIB)
    is_number = re.fullmatch("[1-9][0-9]{0,8}", limit)
    require(is_number, RECORD_VARIABLE, "must be a positive whole number")
    with about(path):
        try:
            return read_record(_read(path, int(limit) * MIB))
        except OSError as error:
            if error.errno != errno.EFBIG:
                raise
            advice = f"If it really is a record, raise {RECORD_VARIABLE}."
            raise Invalid("", f"{error.strerror}. {advice}") from None


def add_key(parser: Parser) -> None:
    text = "the server's public.key (default: the data folder's, if it signed, or else none)"
    parser.add_argument("--key", type=Path, action="append", metavar="FILE", help=text)
    text = "the id of a key to distrust, along with the later keys that only it vouches for"
    parser.add_argument("--drop-key", action="append", default=[], metavar="ID", help=text)


def add_witness(parser: Parser) -> None:
    text = "the key of a witness that must have cosigned the log"
    parser.add_argument("--witness", action="append", default=[], metavar="KEY", help=text)


def witnesses(args: Args) -> list[Witness]:
    return [Witness.parse(text) for text in dict.fromkeys(args.witness)]


def named_keys(args: Args) -> Keys | None:
    """The keys that the user asked to trust. Any other signer is then a failure."""
    paths = args.key or ([args.data / PUBLIC_KEY] if args.data else [])
    dropped = [name.strip().lower() for name in args.drop_key]
    for name in dropped:
        advice = f"must be a key's id, which is 16 hex digits, not {quoted(name)}"
        require(re.fullmatch("[0-9a-f]{16}", name), "--drop-key", advice)
    require(paths or not dropped, "--drop-key", "needs --key")
    files = [_load_keys(path) for path in paths]
    keys = {name: key for file in files for name, key in file.items()}
    successions = [each for file in files for each in file.successions]
    return Keyring(keys, successions, dropped) if paths else None


def trust(args: Args) -> Callable[[Record], Keys | None]:
    """The keys to check each record with. This machine's own vouch only for their own records."""
    named, own = named_keys(args), default_folder() / PUBLIC_KEY
    if named is not None or not own.is_file():
        return lambda record: named
    keys = _load_keys(own)
    return lambda record: keys if record.seal and key_id(record.seal.public_key) in keys else None


def _load_keys(path: Path) -> Keyring:
    with about(path):
        text = _read(path)
        return Keyring(from_pem(text), successions_in(text))


def load_receipt(path: Path) -> Receipt:
    """As `turnlog receipt` writes it, or as protobuf JSON, alone or inside a whole reply."""
    with about(path):
        try:
            data = parse_json(_read(path))
            while isinstance(data, dict) and ("receipt" in data or "response" in data):
                data = data.get("receipt") or data.get("response")
            require(isinstance(data, dict) and "hash" in data, "", "does not hold a receipt")
            if isinstance(data.get("signature"), str):
                return receipt_from_json(data)
            receipt = ParseDict(data, Receipt(), ignore_unknown_fields=True)
        except (ParseError, RecursionError) as error:
            raise Invalid("", f"is not a receipt: {str(error)[:200]}") from None
        require(0 <= millis(receipt.signature.time) <= LATEST_TIME, "", "has an impossible time")
        return receipt


def load_checkpoint(path: Path) -> Checkpoint:
    with about(path):
        return Checkpoint.mended(_read(path))
