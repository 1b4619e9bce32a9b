"""The servicers that together handle every RPC."""

from turnlog.server.rpc.admin import AdminServicer
from turnlog.server.rpc.audit.feed import FeedServicer
from turnlog.server.rpc.audit.proofs import ProofServicer
from turnlog.server.rpc.audit.records import RecordServicer
from turnlog.server.rpc.catalog import CatalogServicer
from turnlog.server.rpc.forgetting import ForgettingServicer
from turnlog.server.rpc.matches.creating import CreatingServicer
from turnlog.server.rpc.matches.invitations import InvitationServicer
from turnlog.server.rpc.matches.lifecycle import LifecycleServicer
from turnlog.server.rpc.matches.lookup import LookupServicer
from turnlog.server.rpc.matches.proposals import ProposalServicer
from turnlog.server.rpc.matches.rematches import RematchServicer
from turnlog.server.rpc.matches.seat_keys import SeatKeyServicer
from turnlog.server.rpc.matches.slow_games import SlowGameServicer
from turnlog.server.rpc.namespaces import NamespaceServicer
from turnlog.server.rpc.play.moves import MoveServicer
from turnlog.server.rpc.play.streams import StreamServicer
from turnlog.server.rpc.play.watch import WatchServicer

SERVICERS = (
    AdminServicer,
    ForgettingServicer,
    CatalogServicer,
    CreatingServicer,
    FeedServicer,
    InvitationServicer,
    LifecycleServicer,
    LookupServicer,
    MoveServicer,
    NamespaceServicer,
    ProofServicer,
    ProposalServicer,
    RecordServicer,
    RematchServicer,
    SeatKeyServicer,
    SlowGameServicer,
    StreamServicer,
    WatchServicer,
)
