"""ListNamespaces, UpdateNamespace and DeleteNamespace."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import structlog

from turnlog.engine import Refusal, enum_name, quoted, require
from turnlog.match.model.entry import OVER
from turnlog.match.model.times import LONGEST, SECOND, duration, millis
from turnlog.referee import changes
from turnlog.referee.unit_of_work import Change, Job
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.common.paging import make_token, page_size, read_token
from turnlog.server.rpc.common.summaries import standing_note
from turnlog.server.rpc.servicer import Servicer, rpc
from turnlog.store.namespaces import DEFAULT, EVERY, tag_for
from turnlog.store.policies import Policy
from turnlog.store.projections.search import Search
from turnlog.v1 import admin_service_pb2 as pb
from turnlog.v1.log_pb2 import MATCH_STATUS_PAUSED, MATCH_STATUS_RUNNING, Resumed
from turnlog.v1.match_pb2 import Match

SCOPE = b"namespaces"
LONGEST_RETENTION = 100 * LONGEST
AT_ONCE = 200
NOTICE_SECONDS = 2
"""How long the other nodes may take to learn that a namespace's state has changed."""
PAUSE_NOTE = "The operator has disabled this site's matches for now."

logger = structlog.get_logger()


class NamespaceServicer(Servicer):
    @rpc("ListNamespaces", access.ADMINS)
    async def list_namespaces(
        self, caller: Caller, request: pb.ListNamespacesRequest
    ) -> pb.ListNamespacesResponse:
        wanted, size = access.namespace_for(caller, request.namespace), page_size(request.page_size)
        after = read_token(SCOPE, request.page_token)[1] if request.page_token else ""
        every = await self.threads.quick(self.store.namespaces.names)
        names = [name for name in every if wanted in (EVERY, name) and name > after]
        return pb.ListNamespacesResponse(
            namespaces=await self._described(*names[:size]),
            next_page_token=make_token(SCOPE, 0, names[size - 1]) if len(names) > size else "",
        )

    @rpc("UpdateNamespace", access.ADMINS)
    async def update_namespace(
        self, caller: Caller, request: pb.UpdateNamespaceRequest
    ) -> pb.UpdateNamespaceResponse:
        name, tag = await self._named(caller, request.namespace)
        policy = await self.threads.quick(self.store.policies.of, tag)
        require(policy.state < pb.NAMESPACE_STATE_DELETING, "namespace", "has been deleted")
        if request.HasField("disabled"):
            access.namespace_for(caller, EVERY)
        if request.HasField("retention"):
            retention, now = self._checked_retention(request, policy), self.referee.uptime.now()
            await self.threads.quick(self.store.policies.set_retention, tag, retention, now)
            logger.warning("retention_set", namespace=name, ms=retention, by=caller.name)
        if request.HasField("disabled"):
            change = self._disable if request.disabled else self._enable
            await asyncio.shield(change(caller, name, tag))  # Even if the caller hangs up.
        [namespace] = await self._described(name)
        return pb.UpdateNamespaceResponse(namespace=namespace)

    @rpc("DeleteNamespace", access.ADMINS)
    async def delete_namespace(
        self, caller: Caller, request: pb.DeleteNamespaceRequest
    ) -> pb.DeleteNamespaceResponse:
        name, _ = await self._named(caller, request.namespace)
        access.namespace_for(caller, EVERY)
        require(name != DEFAULT, "namespace", "cannot be default. Give that a retention instead.")
        advice = "must be the namespace's name, since its matches are deleted for good"
        require(request.confirm == name, "confirm", advice)
        await asyncio.shield(self._set_state(caller, name, pb.NAMESPACE_STATE_DELETING))
        [namespace] = await self._described(name)
        return pb.DeleteNamespaceResponse(namespace=namespace)

    async def _named(self, caller: Caller, name: str) -> tuple[str, str]:
        require(name, "namespace", "is required")
        access.require_namespace(name)
        access.namespace_for(caller, name)
        names = await self.threads.quick(self.store.namespaces.names)
        require(name in names, "namespace", f"{quoted(name)} does not exist")
        return name, tag_for(name) or ""

    def _checked_retention(self, request: pb.UpdateNamespaceRequest, policy: Policy) -> int:
        retention = millis(request.retention)
        is_none = not (request.retention.seconds or request.retention.nanos)
        advice = "must be from 1 second to 100 years, or 0 to keep matches for good"
        require(is_none or SECOND <= retention <= LONGEST_RETENTION, "retention", advice)
        in_force = policy.retention_since(self.referee.uptime.restored)
        is_safe = is_none or 0 < in_force <= retention
        advice = "must be the namespace's name, since that retention deletes matches for good"
        require(is_safe or request.confirm == request.namespace, "confirm", advice)
        return retention

    async def _disable(self, caller: Caller, name: str, tag: str) -> None:
        """Clocks stop before players are shut out. A match may start until they are."""
        running, pause = Search(tag, status=MATCH_STATUS_RUNNING), changes.pause(PAUSE_NOTE)
        await self._change_each(caller, running, pause, lambda match: True)
        await self._set_state(caller, name, pb.NAMESPACE_STATE_DISABLED)
        await self._change_each(caller, running, pause, lambda match: True)

    async def _enable(self, caller: Caller, name: str, tag: str) -> None:
        def was_paused_for_it(match: Match) -> bool:
            texts = self.store.texts.of(match.match_id)
            note = standing_note(self.store, match.match_id, match.seq, match.status, texts)
            return note == PAUSE_NOTE and not match.HasField("restore_pause")

        await self._set_state(caller, name, pb.NAMESPACE_STATE_ACTIVE)
        paused, resume = Search(tag, status=MATCH_STATUS_PAUSED), changes.ending_a_pause(Resumed())
        await self._change_each(caller, paused, resume, was_paused_for_it)

    async def _set_state(self, caller: Caller, name: str, state: int) -> None:
        node, now = self.node, self.referee.uptime.now()
        await self.threads.urgent(node.withdrawals.set_namespace_state, name, state, now)
        await node.credentials.refresh()
        named = enum_name(pb.NamespaceState, state)
        logger.warning("namespace_changed", namespace=name, state=named, by=caller.name)
        if self.referee.uptime.nodes > 1:
            await asyncio.sleep(NOTICE_SECONDS)

    async def _change_each(
        self, caller: Caller, search: Search, change: Change, applies: Callable[[Match], bool]
    ) -> None:
        async def apply(match: Match) -> None:
            if await self.threads.slow(applies, match):
                with suppress(Refusal):  # It has ended, or someone else has just done the same.
                    await self.referee.submit(match.match_id, Job(change, sender=caller.sender))

        after = None
        await self.node.follower.catch_up()
        while page := await self.threads.slow(self.store.listing.search, search, after, AT_ONCE):
            await asyncio.gather(*map(apply, page.values()))
            after = min(page)

    async def _described(self, *names: str) -> list[pb.Namespace]:
        await self.node.follower.catch_up()
        policies, described = await self.threads.quick(self.store.policies.by_tag), []
        for name in names:
            tag = tag_for(name) or ""
            policy = policies.get(tag, Policy())
            in_force = policy.retention_since(self.referee.uptime.restored)
            counts = await self.threads.slow(self.store.listing.counts, tag)
            described.append(
                pb.Namespace(
                    name=name,
                    state=pb.NamespaceState.ValueType(policy.state),
                    retention=duration(policy.retention) if policy.retention else None,
                    retention_suspended=in_force != policy.retention,
                    matches=sum(counts.values()),
                    unfinished_matches=sum(n for status, n in counts.items() if status not in OVER),
                )
            )
        return described
