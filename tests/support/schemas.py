"""A database's schema and rows, in terms that SQLite and PostgreSQL share."""

import re
import sqlite3
from contextlib import closing

from tests.support.postgres import dump, run_sql

TYPES = {"bigint": "integer", "bytea": "blob"}


def is_postgres(where):
    return str(where).startswith("postgresql://")


def query(where, sql):
    """`where` is a URL or a file."""
    if is_postgres(where):
        return run_sql(where, sql)
    with closing(sqlite3.connect(where)) as connection, connection:
        return connection.execute(sql).fetchall()


def version_of(where):
    sql = "SELECT version FROM schema_version" if is_postgres(where) else "PRAGMA user_version"
    return query(where, sql)[0][0]


def definition(where):
    """Every statement that makes the schema, in the database's own dialect."""
    if is_postgres(where):
        return dump(where, "--schema-only")
    return query(where, "SELECT name, sql FROM sqlite_master ORDER BY name")


def facts(where):
    """A line for each column, key and index."""
    return set(_postgres_facts(where) if is_postgres(where) else _sqlite_facts(where))


def _column(table, name, kind, required, default):
    default = re.sub(r"::\w+$|^x(?=')|(?<=^')\\x", "", default or "")
    kind = TYPES.get(kind.lower(), kind.lower()) + " not null" * bool(required)
    return f"{table}.{name} {kind}" + f" default {default}" * bool(default)


def _index(statement):
    words = re.sub(r"::\w+|USING btree|turnlog\.|[()]|CREATE", " ", statement.replace('"', ""))
    return " ".join(words.split()).replace("<>", "!=")


def _sqlite_facts(path):
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    for (table,) in query(path, tables):
        columns = query(path, f"PRAGMA table_info({table})")
        for _, name, kind, required, default, place_in_key in columns:
            yield _column(table, name, kind, required or place_in_key, default)
        if key := [column[1] for column in sorted(columns, key=lambda c: c[5]) if column[5]]:
            yield f"{table} key {', '.join(key)}"
        for _, index, _, origin, _ in query(path, f"PRAGMA index_list({table})"):
            if origin == "u":
                names = [row[2] for row in query(path, f"PRAGMA index_info({index})")]
                yield f"{table} key {', '.join(names)}"
    indexes = "SELECT sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"
    yield from (_index(statement) for (statement,) in query(path, indexes))


def _postgres_facts(url):
    columns = """
        SELECT table_name, column_name, data_type, is_nullable = 'NO', column_default
        FROM information_schema.columns WHERE table_schema = 'turnlog'"""
    yield from (_column(*column) for column in query(url, columns))
    indexes = """
        SELECT tablename, indexdef, indexname IN (SELECT conname FROM pg_constraint)
        FROM pg_indexes WHERE schemaname = 'turnlog'"""
    for table, statement, is_key in query(url, indexes):
        columns = statement.partition("(")[2][:-1].replace('"', "")
        yield f"{table} key {columns}" if is_key else _index(statement)
