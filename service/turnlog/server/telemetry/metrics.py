"""Prometheus metrics. Every label has a small set of values, and none names a match."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import generate_latest

from turnlog.referee.group_commit import Commit
from turnlog.server.telemetry import logs
from turnlog.server.telemetry.observed import Observed
from turnlog.server.transparency.submitter import Refusing

Family = TypeVar("Family", CounterMetricFamily, GaugeMetricFamily)

SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
FAULTS = ("GAME_FAULT", "SERVER_FAULT")
ALERTING = (*FAULTS, "OVERLOADED")
"""Their series start at 0. One that first appears at 1 shows no rate, so no alert would fire."""


class Metrics:
    def __init__(self, observed: Observed) -> None:
        self._observed = observed
        self._running: dict[tuple[str, str], int] = {}
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(self)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(name, about, labels, "turnlog", registry=registry)

        def histogram(name: str, about: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
            return Histogram(name, about, labels, "turnlog", registry=registry, buckets=buckets)

        about = "Finished calls. The outcome is OK, CANCELLED or the error's reason."
        self._calls = counter("calls", about, "rpc", "outcome")
        self._latency = histogram("call_seconds", "Time to answer a unary call.", SECONDS, "rpc")
        self._accepted = counter("commands_accepted", "Receipts given, also for retries.", "game")
        about = "Commands given an error. The rule is left empty if it could give away a secret."
        self._refused = counter("commands_refused", about, "reason", "rule")
        self._group_size = histogram("commit_entries", "Entries in one commit.", SIZES)
        self._commit_time = histogram("commit_seconds", "Time that one commit took.", SECONDS)
        self._conflicts = counter("commit_conflicts", "Matches that had to be decided again.")
        self._failures = counter("commit_failures", "Commits whose outcome is unknown.")
        for reason in ALERTING:
            self._refused.labels(reason, "")
        observed.referee.commits.listeners.append(self._note_commit)

    def expect_calls(self, rpc: str) -> None:
        for outcome in FAULTS:
            self._calls.labels(rpc, outcome)

    def note_call(self, rpc: str, outcome: str, seconds: float | None) -> None:
        self._calls.labels(rpc, outcome).inc()
        if seconds is not None:
            self._latency.labels(rpc).observe(seconds)

    def note_accepted(self, game: str) -> None:
        self._accepted.labels(game).inc()

    def note_refused(self, reason: str, rule: str) -> None:
        self._refused.labels(reason, rule).inc()

    def note_running(self, counts: Mapping[tuple[str, str], int]) -> None:
        """By namespace and game. A series falls to 0, and does not vanish."""
        self._running = dict.fromkeys(self._running, 0) | dict(counts)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        referee, follower, quotas, turns, health, *_, housekeeping = self._observed
        cache, uptime = referee.cache, referee.uptime
        for name, about, value in (
            ("cache_hits", "Uses of a match that was in memory.", cache.hits),
            ("cache_misses", "Uses of a match that was not.", cache.misses),
            ("errors_logged", "Log lines that need an operator.", logs.LINES.errors),
            ("log_lines_dropped", "Log lines over the limit.", logs.LINES.dropped),
            ("game_overruns", "Calls of a game's code that were stopped.", referee.overruns.total),
            ("matches_archived", "Matches that this node archived.", housekeeping.archived),
            ("matches_deleted", "Matches that this node deleted.", housekeeping.deleted),
            ("outage_seconds", "Time credited to clocks.", uptime.recent_downtime / 1000),
        ):
            yield CounterMetricFamily(f"turnlog_{name}", about, value)
        for name, about, level in (
            ("live_matches", "Matches in memory.", len(cache)),
            ("pending_commands", "Commands that wait for an answer.", referee.scheduler.pending),
            ("open_streams", "Streams that are open.", quotas.open_streams),
            ("database_up", "1 while the database takes moves.", uptime.healthy),
            ("follower_lag_seconds", "The listing's age. Up to 1 when idle.", follower.lag),
            ("slowed_callers", "Tokens that wait for their share.", turns.slowed),
            ("clock_skew_seconds", "The log's time less the clock's.", uptime.clock_skew / 1000),
            (
                "housekeeping_failing",
                "1 while archiving or deleting fails.",
                housekeeping.is_failing,
            ),
            ("healthy", "1 while no background task is failing.", health.is_healthy),
        ):
            yield GaugeMetricFamily(f"turnlog_{name}", about, float(level))
        about = "Failures of background tasks."
        failures = CounterMetricFamily("turnlog_background_failures", about, labels=["task"])
        for task, count in health.failures.items():
            failures.add_metric([task], count)
        yield failures
        yield from self._namespaces()
        yield from self._witnesses()
        yield from self._certificate()

    def _namespaces(self) -> Iterator[Metric]:
        def family(kind: type[Family], name: str, about: str, *labels: str) -> Family:
            return kind(f"turnlog_{name}", about, labels=["namespace", *labels])

        running = family(GaugeMetricFamily, "running_matches", "On all nodes together.", "game")
        about = "Requests and commands let in. `*` is for tokens of every namespace."
        admitted = family(CounterMetricFamily, "namespace_requests", about)
        limited = family(CounterMetricFamily, "namespace_limited", "Those over a limit.")
        streams = family(GaugeMetricFamily, "namespace_streams", "Streams that are open.")
        for labels, matches in self._running.items():
            running.add_metric(labels, matches)
        for namespace, usage in list(self._observed.quotas.by_namespace.items()):
            admitted.add_metric([namespace], usage.admitted)
            limited.add_metric([namespace], usage.limited)
            streams.add_metric([namespace], usage.streams)
        return iter((running, admitted, limited, streams))

    def _witnesses(self) -> Iterator[Metric]:
        about = "Time since the witness was last up with the log."
        lag = GaugeMetricFamily("turnlog_witness_lag_seconds", about, labels=["witness"])
        about, labels = "1 while the witness refuses the log.", ["witness", "reason"]
        refusing = GaugeMetricFamily("turnlog_witness_refusing", about, labels=labels)
        for each in self._observed.witnesses.submitters:
            lag.add_metric([each.witness.key.name], each.lag)
            for reason in Refusing:
                refusing.add_metric([each.witness.key.name, reason], each.refusing is reason)
        return iter((lag, refusing))

    def _certificate(self) -> Iterator[Metric]:
        if certificates := self._observed.certificates:
            left, is_expiring = certificates.current.seconds_left, certificates.current.is_expiring
            yield GaugeMetricFamily("turnlog_certificate_left_seconds", "Until it expires.", left)
            yield GaugeMetricFamily("turnlog_certificate_expiring", "1 near its end.", is_expiring)

    def _note_commit(self, commit: Commit) -> None:
        if commit.failed:
            self._failures.inc()
        elif commit.states:
            self._group_size.observe(len(commit.states))
            self._commit_time.observe(commit.seconds)
        self._conflicts.inc(commit.conflicts)
