"""The servicers that together handle every RPC."""

from turnlog.server.servicers.admin import AdminServicer
from turnlog.server.servicers.audit.feed import FeedServicer
from turnlog.server.servicers.audit.proofs import ProofServicer
from turnlog.server.servicers.audit.records import RecordServicer
from turnlog.server.servicers.catalog import CatalogServicer
from turnlog.server.servicers.forgetting import ForgettingServicer
from turnlog.server.servicers.matches.creating import CreatingServicer
from turnlog.server.servicers.matches.invitations import InvitationServicer
from turnlog.server.servicers.matches.lifecycle import LifecycleServicer
from turnlog.server.servicers.matches.lookup import LookupServicer
from turnlog.server.servicers.matches.proposals import ProposalServicer
from turnlog.server.servicers.matches.seat_keys import SeatKeyServicer
from turnlog.server.servicers.play.moves import MoveServicer
from turnlog.server.servicers.play.watch import WatchServicer
from turnlog.server.servicers.play.watch_many import WatchManyServicer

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
    ProofServicer,
    ProposalServicer,
    RecordServicer,
    SeatKeyServicer,
    WatchManyServicer,
    WatchServicer,
)
