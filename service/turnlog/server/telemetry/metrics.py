"""Prometheus metrics. Every label has a small fixed set of values, and none names a match."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import generate_latest

from turnlog.referee.background.follower import Follower
from turnlog.referee.group_commit import Commit
from turnlog.referee.referee import Referee
from turnlog.server.auth.quotas import Quotas

SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)


class Metrics:
    def __init__(self, referee: Referee, follower: Follower, quotas: Quotas) -> None:
        self._referee, self._follower, self._quotas = referee, follower, quotas
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(self)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(name, about, labels, "turnlog", registry=registry)

        def histogram(name: str, about: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
            return Histogram(name, about, labels, "turnlog", registry=registry, buckets=buckets)

        self._calls = counter("calls", "Finished calls.", "rpc", "outcome")
        self._latency = histogram("call_seconds", "Time to answer a unary call.", SECONDS, "rpc")
        self._accepted = counter("commands_accepted", "Commands given a receipt.", "game")
        self._refused = counter("commands_refused", "Commands given an error.", "reason", "rule")
        self._group_size = histogram("commit_entries", "Entries in one commit.", SIZES)
        self._commit_time = histogram("commit_seconds", "Time that one commit took.", SECONDS)
        self._conflicts = counter("commit_conflicts", "Matches that had to be decided again.")
        self._failures = counter("commit_failures", "Commits whose outcome is unknown.")
        referee.commits.listeners.append(self._note_commit)

    def note_call(self, rpc: str, outcome: str, seconds: float | None) -> None:
        self._calls.labels(rpc, outcome).inc()
        if seconds is not None:
            self._latency.labels(rpc).observe(seconds)

    def note_accepted(self, game: str) -> None:
        self._accepted.labels(game).inc()

    def note_refused(self, reason: str, rule: str) -> None:
        self._refused.labels(reason, rule).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        referee, cache = self._referee, self._referee.cache
        for name, about, value in (
            ("cache_hits", "Uses of a match that was in memory.", cache.hits),
            ("cache_misses", "Uses of a match that was not.", cache.misses),
        ):
            yield CounterMetricFamily(f"turnlog_{name}", about, value)
        for name, about, level in (
            ("live_matches", "Matches in memory.", len(cache)),
            ("pending_commands", "Commands that wait for an answer.", referee.scheduler.pending),
            ("open_streams", "Streams that are open.", self._quotas.open_streams),
            ("database_up", "1 while the database takes writes.", referee.heartbeat.healthy),
            ("follower_lag_seconds", "How old the projections may be.", self._follower.lag),
        ):
            yield GaugeMetricFamily(f"turnlog_{name}", about, float(level))

    def _note_commit(self, commit: Commit) -> None:
        if commit.failed:
            self._failures.inc()
        elif commit.states:
            self._group_size.observe(len(commit.states))
            self._commit_time.observe(commit.seconds)
        self._conflicts.inc(commit.conflicts)
