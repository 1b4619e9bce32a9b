"""What a node knows of tokens, when two refreshes overlap."""

import asyncio
import threading

import pytest

from turnlog.failures import Failure


def test_a_slow_read_from_before_a_restore_does_not_bring_staff_tokens_back(
    node, run, tmp_path, monkeypatch
):
    identity, has_read, may_answer = node.store.identity, threading.Event(), threading.Event()
    run(node.credentials.renew_admin_token())
    before, read = (tmp_path / "admin.token").read_text().strip(), identity.restore_id

    def slow_at_first():
        found = read()
        if not has_read.is_set():
            has_read.set()
            may_answer.wait()
        return found

    async def overlap():
        older = asyncio.create_task(node.credentials.refresh())
        await asyncio.to_thread(has_read.wait)
        identity.note_restore(identity.origin())
        newer = asyncio.create_task(node.credentials.refresh())
        await asyncio.wait([newer], timeout=0.5)
        may_answer.set()
        await asyncio.gather(older, newer)

    monkeypatch.setattr(identity, "restore_id", slow_at_first)
    run(overlap())

    with pytest.raises(Failure, match="restored from a backup"):
        node.tokens.caller(f"Bearer {before}")
    assert node.tokens.caller(f"Bearer {(tmp_path / 'admin.token').read_text().strip()}")
