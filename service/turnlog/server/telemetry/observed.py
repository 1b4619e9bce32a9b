"""The parts of a node that metrics and traces read."""

from typing import NamedTuple

from turnlog.referee.background.follower import Follower
from turnlog.referee.referee import Referee
from turnlog.server.auth.quotas import Quotas
from turnlog.server.auth.shares import Shares
from turnlog.server.telemetry.health import Health
from turnlog.server.witnesses.panel import Witnesses


class Observed(NamedTuple):
    referee: Referee
    follower: Follower
    quotas: Quotas
    shares: Shares
    health: Health
    witnesses: Witnesses
