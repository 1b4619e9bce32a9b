"""Searches the listing by walking down indexes, all of which are in the listing's order.

A player, each label and a status have an index each, within a namespace. Where a search names
several, each stretch of the listing is walked by the index that has the fewest rows in it.
In any other order, one player's matches are sorted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from turnlog.match.model.times import LATEST_TIME
from turnlog.store.database import Database, Row
from turnlog.store.namespaces import TAG_IN_SQL
from turnlog.v1.log_pb2 import MATCH_STATUS_PAUSED
from turnlog.v1.match_service_pb2 import MATCH_ORDER_DEADLINE, MATCH_ORDER_LAST_MOVE

FIRST_STRETCH = 256
"""Rows of the sparsest index. Each further stretch is twice as long."""

SORT_KEYS: dict[int, str] = {
    MATCH_ORDER_DEADLINE: f"coalesce({LATEST_TIME} - l.due_time, 0)",
    MATCH_ORDER_LAST_MOVE: "l.update_time",
}

Condition = tuple[str, Sequence[object]]
Query = tuple[str, list[object]]


@dataclass(frozen=True)
class Search:
    namespace: str | None = None
    """Its tag."""
    game: str = ""
    status: int = 0
    player_id: str = ""
    waiting_for_player: bool = False
    include_offers: bool = False
    labels: Sequence[str] = ()
    """Each as "key=value"."""
    open_seats: bool = False
    created_after: int | None = None
    created_before: int | None = None
    updated_after: int | None = None
    updated_before: int | None = None
    order: int = 0


class Place(NamedTuple):
    """Where a match stands in an order, which is always from the greatest place down."""

    key: int
    """Usually the time of its creation. That never changes, so paging is stable."""
    match_id: str


class Text(NamedTuple):
    kind: str
    value: str


Lead = Text | None
"""The index to walk: that of a text, or with None the listing's own."""


def find(database: Database, search: Search, after: Place | None, limit: int) -> list[Row]:
    """The place and the summary of each of the first matches after a place."""
    if search.order:
        return database.walk(*_sorted_query(search, after, limit))
    leads, found, stretch = leads_of(search), list[Row](), FIRST_STRETCH
    while True:
        lead, until = _sparsest(database, search, leads, after, stretch)
        found += database.walk(*search_query(search, lead, after, until, limit - len(found)))
        if until is None or len(found) == limit:
            return found
        after, stretch = until, 2 * stretch


def leads_of(search: Search) -> list[Lead]:
    texts = _texts(search)
    return [*texts, None] if search.status or not texts else [*texts]


def _texts(search: Search) -> list[Text]:
    player = [Text("player_id", search.player_id)] if search.player_id else []
    return player + [Text("label", label) for label in search.labels]


def _sparsest(
    database: Database, search: Search, leads: list[Lead], after: Place | None, rows: int
) -> tuple[Lead, Place | None]:
    """The index that gets furthest in so many rows, and how far. None is the end."""
    if len(leads) == 1:
        return leads[0], None
    reached: dict[Lead, Place] = {}
    for lead in leads:
        table = "listing l" if lead is None else "texts t"
        conditions = _in_index(search, lead, after, None)
        sql, parameters = _select("create_time, match_id", table, _key(lead), conditions)
        if not (last := database.walk(f"{sql} LIMIT 1 OFFSET ?", [*parameters, rows])):
            return lead, None
        reached[lead] = Place(*last[0])
    return min(reached.items(), key=lambda each: each[1])


def search_query(
    search: Search, lead: Lead, after: Place | None, until: Place | None, limit: int
) -> Query:
    source, conditions = _matching(search, lead, after, until)
    columns = "l.create_time, l.match_id, l.summary"
    sql, parameters = _select(columns, source, _key(lead), conditions)
    return f"{sql} LIMIT ?", [*parameters, limit]


def _sorted_query(search: Search, after: Place | None, limit: int) -> Query:
    source, conditions = _matching(search, Text("player_id", search.player_id), None, None)
    key = SORT_KEYS[search.order], "l.match_id"
    if after is not None:
        conditions.append((f"({', '.join(key)}) < (?, ?)", after))
    sql, parameters = _select(f"{', '.join(key)}, l.summary", source, key, conditions)
    return f"{sql} LIMIT ?", [*parameters, limit]


def _matching(
    search: Search, lead: Lead, after: Place | None, until: Place | None
) -> tuple[str, list[Condition]]:
    source, conditions = "listing l", _in_index(search, lead, after, until)
    if lead is not None:
        source = "texts t CROSS JOIN listing l"  # That is how SQLite is told which table leads.
        conditions.append(("l.match_id = t.match_id", ()))
        conditions += _given(("l.status = ?", search.status or None))
    for text in _texts(search):
        if text != lead:
            conditions.append(_has(search, text))
        elif text.kind == "player_id":
            conditions.append(_is_seated(search, "t"))
    if search.open_seats:
        conditions.append(("l.open_seats > 0", ()))
    conditions += _given(
        ("l.game = ?", search.game or None),
        ("l.update_time >= ?", search.updated_after),
        ("l.update_time < ?", search.updated_before),
    )
    return source, conditions


def _in_index(
    search: Search, lead: Lead, after: Place | None, until: Place | None
) -> list[Condition]:
    """The conditions that the leading index answers."""
    alias = _alias(lead)
    if lead is None:
        # The default namespace has an index only by status, which `||` hides if none is given.
        is_indexed = search.namespace or search.status
        conditions = _given(
            ("l.namespace = ?" if is_indexed else "l.namespace || '' = ?", search.namespace),
            ("l.status = ?", search.status or None),
        )
        if search.namespace:
            conditions.append(("l.namespace != ''", ()))  # One of its indexes has this condition.
    else:
        conditions = [
            (f"t.kind != 'note' AND t.kind = '{lead.kind}' AND t.value = ?", [lead.value])
        ]
        tag = TAG_IN_SQL.replace("match_id", "t.match_id")
        conditions += _given((f"{tag} = ?", search.namespace))
    conditions += _given(
        (f"{alias}.create_time >= ?", search.created_after),
        (f"{alias}.create_time < ?", search.created_before),
    )
    for comparison, place in (("<", after), (">=", until)):
        if place is not None:
            conditions.append(
                (f"({alias}.create_time, {alias}.match_id) {comparison} (?, ?)", place)
            )
    return conditions


def _has(search: Search, text: Text) -> Condition:
    """One look-up by the match's id. `||` and OFFSET keep a planner from any other way."""
    also, values = _is_seated(search, "x") if text.kind == "player_id" else ("x.seq = 1", ())
    return (
        "EXISTS (SELECT 1 FROM texts x WHERE x.match_id = l.match_id"
        f" AND x.kind || x.value = ? AND {also} LIMIT 1 OFFSET 0)",
        [text.kind + text.value, *values],
    )


def _is_seated(search: Search, alias: str) -> Condition:
    """Whether the entry that named the player is among those that the listing's row has."""
    is_waiting = search.waiting_for_player and search.status != MATCH_STATUS_PAUSED
    players, mark = "l.awaited" if is_waiting else "l.seated", ""
    if is_waiting and search.include_offers:
        players, mark = "replace(l.awaited, ?, '')", "?"
    return f"{players} LIKE ? || {alias}.seq || ?", [*mark, "%,", ",%"]


def _given(*conditions: tuple[str, object]) -> list[Condition]:
    return [(sql, [value]) for sql, value in conditions if value is not None]


def _alias(lead: Lead) -> str:
    return "l" if lead is None else "t"


def _key(lead: Lead) -> tuple[str, str]:
    return f"{_alias(lead)}.create_time", f"{_alias(lead)}.match_id"


def _select(columns: str, source: str, key: Sequence[str], conditions: list[Condition]) -> Query:
    where = " AND ".join(sql for sql, _ in conditions) or "1 = 1"
    order = ", ".join(f"{part} DESC" for part in key)
    parameters = [value for _, values in conditions for value in values]
    return f"SELECT {columns} FROM {source} WHERE {where} ORDER BY {order}", parameters
