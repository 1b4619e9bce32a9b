"""Finds the steps, and says which of them a database lacks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import structlog

from turnlog.store.database import StoreRefused

FOLDER = Path(__file__).parent

logger = structlog.get_logger()


def latest_version() -> int:
    return len(list((FOLDER / "sqlite").glob("*.sql")))


def require_known_schema(version: int, where: str) -> None:
    if version > latest_version():
        raise StoreRefused(
            f"{where} has schema version {version}, from a newer turnlog; this release knows "
            f"version {latest_version()}. It was left untouched. Upgrade turnlog."
        )


def steps_after(version: int, dialect: Literal["sqlite", "postgres"]) -> Iterator[str]:
    """The SQL of each later step, in order. A new database has version 0."""
    for number in range(version + 1, latest_version() + 1):
        [path] = (FOLDER / dialect).glob(f"{number:04}_*.sql")
        if version:
            logger.info("schema_step_started", step=path.stem)
        yield path.read_text("utf-8")


def upgrade_failed(where: str, cause: object) -> StoreRefused:
    return StoreRefused(
        f"{where} could not be brought to schema version {latest_version()}: "
        f"{' '.join(str(cause).split())}. Nothing is left half done, so you can try again."
    )
