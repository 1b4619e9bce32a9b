"""The parts of one running server, as every servicer is handed them."""

from dataclasses import dataclass

from turnlog.admission.quotas import Quotas
from turnlog.admission.shares import Shares
from turnlog.admission.turns import Turns
from turnlog.referee.background.follower import Follower
from turnlog.referee.background.restore_pauses import RestorePauses
from turnlog.referee.referee import Referee
from turnlog.referee.threads import Threads
from turnlog.registry.languages import Languages
from turnlog.server.auth.credentials import Credentials
from turnlog.server.auth.tokens import Tokens
from turnlog.server.certificates import Certificates
from turnlog.server.data_folder.withdrawals import Withdrawals
from turnlog.server.history.history import History
from turnlog.server.housekeeping import Housekeeping
from turnlog.server.settings import Settings
from turnlog.server.telemetry.health import Health
from turnlog.server.telemetry.observer import Telemetry
from turnlog.server.transparency.signer import LogSigner
from turnlog.server.transparency.witnesses import Witnesses
from turnlog.store.store import Store


@dataclass(frozen=True, slots=True)
class Node:
    settings: Settings
    store: Store
    languages: Languages
    threads: Threads
    referee: Referee
    follower: Follower
    restore_pauses: RestorePauses
    housekeeping: Housekeeping
    signer: LogSigner
    witnesses: Witnesses
    tokens: Tokens
    credentials: Credentials
    withdrawals: Withdrawals
    quotas: Quotas
    shares: Shares
    turns: Turns
    history: History
    health: Health
    telemetry: Telemetry
    certificates: Certificates | None
