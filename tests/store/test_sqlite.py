from contextlib import closing

import pytest

from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import StoreRefused


def test_an_sqlite_that_is_too_old_is_named_before_anything_is_written(monkeypatch, tmp_path):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreRefused, match=r"has SQLite 3\.34\.1, and turnlog needs 3\.35"):
        SQLite(tmp_path / "turnlog.db")
    assert not (tmp_path / "turnlog.db").exists()

    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 35, 0))
    SQLite(tmp_path / "turnlog.db").close()


def test_a_commit_asks_the_drive_to_empty_its_cache(tmp_path):
    with closing(SQLite(tmp_path / "turnlog.db")) as database, database.write() as transaction:
        [row] = transaction.execute("SELECT * FROM pragma_synchronous, pragma_fullfsync")

    assert tuple(row) == (2, 1)
