"""The servicers that together handle every RPC."""

from turnlog.server.servicers.admin import AdminServicer
from turnlog.server.servicers.catalog import CatalogServicer
from turnlog.server.servicers.feed import FeedServicer
from turnlog.server.servicers.lifecycle import LifecycleServicer
from turnlog.server.servicers.lookup import LookupServicer
from turnlog.server.servicers.moves import MoveServicer
from turnlog.server.servicers.proofs import ProofServicer
from turnlog.server.servicers.records import RecordServicer
from turnlog.server.servicers.watch import WatchServicer

SERVICERS = (
    AdminServicer,
    CatalogServicer,
    FeedServicer,
    LifecycleServicer,
    LookupServicer,
    MoveServicer,
    ProofServicer,
    RecordServicer,
    WatchServicer,
)
