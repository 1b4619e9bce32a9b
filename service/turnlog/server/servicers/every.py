"""The servicers that together handle every RPC."""

from turnlog.server.servicers.admin import AdminServicer
from turnlog.server.servicers.catalog import CatalogServicer
from turnlog.server.servicers.creating import CreatingServicer
from turnlog.server.servicers.feed import FeedServicer
from turnlog.server.servicers.invitations import InvitationServicer
from turnlog.server.servicers.lifecycle import LifecycleServicer
from turnlog.server.servicers.lookup import LookupServicer
from turnlog.server.servicers.moves import MoveServicer
from turnlog.server.servicers.proofs import ProofServicer
from turnlog.server.servicers.proposals import ProposalServicer
from turnlog.server.servicers.records import RecordServicer
from turnlog.server.servicers.seat_keys import SeatKeyServicer
from turnlog.server.servicers.watch import WatchServicer
from turnlog.server.servicers.watch_many import WatchManyServicer

SERVICERS = (
    AdminServicer,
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
