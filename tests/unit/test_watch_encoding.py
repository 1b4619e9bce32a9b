import asyncio

from tests.support.plugin import ROCK, throw
from tests.support.records import Offline
from turnlog.referee.live_match import LiveMatch
from turnlog.referee.watching import Watcher
from turnlog.server.servicers import watch


def test_an_update_is_encoded_once_for_each_distinct_view_however_many_watch(monkeypatch):
    table, encoded, encode = Offline(), [], watch.encode_update
    monkeypatch.setattr(watch, "encode_update", lambda *a: encoded.append(a[1]) or encode(*a))
    live = LiveMatch(table.match.id)
    live.advance([table.match.head])
    watchers = [Watcher(None, live, delay=0).__enter__() for _ in range(300)]
    for watcher in watchers:
        watcher.at = live.now
    styles = [watch.Style(viewer, sentences=True, views=True, text=False) for viewer in (0, 1, 2)]

    table.send(1, 1, throw(ROCK))
    live.advance([table.match.head])

    async def messages():
        return [watch._update(await w.step(), styles[n % 3]) for n, w in enumerate(watchers)]

    assert len(set(asyncio.run(messages()))) == 3
    assert encoded == styles
