"""The parts of a node that metrics and traces read."""

from typing import NamedTuple

from turnlog.admission.quotas import Quotas
from turnlog.admission.turns import Turns
from turnlog.referee.background.follower import Follower
from turnlog.referee.referee import Referee
from turnlog.server.certificates import Certificates
from turnlog.server.housekeeping import Housekeeping
from turnlog.server.telemetry.health import Health
from turnlog.server.transparency.witnesses import Witnesses


class Observed(NamedTuple):
    referee: Referee
    follower: Follower
    quotas: Quotas
    turns: Turns
    health: Health
    witnesses: Witnesses
    certificates: Certificates | None
    housekeeping: Housekeeping
