"""Failed calls, as exceptions that carry the server's reason and rule id."""

from collections.abc import Mapping
from typing import Any, overload

import grpc
from google.rpc.error_details_pb2 import ErrorInfo, LocalizedMessage
from google.rpc.status_pb2 import Status

from turnlog.v1.match_service_pb2 import SubmitResponse, SubmitResult, WatchResponse, WatchResult

_CODES = {code.value[0]: code for code in grpc.StatusCode}


class TurnlogError(Exception):
    """Any failed call. `reason` is a name from turnlog.v1.ErrorReason, without its prefix. It is
    empty if the server never answered."""

    def __init__(
        self,
        message: str,
        code: grpc.StatusCode = grpc.StatusCode.UNKNOWN,
        reason: str = "",
        metadata: Mapping[str, str] | None = None,
    ) -> None:
        self.message = self.localized_message = message
        self.code = code
        self.reason = reason
        self.metadata = dict(metadata or {})
        self.rule = self.metadata.get("rule", "")
        super().__init__(f"{message} ({self.rule})" if self.rule else message)

    @property
    def retryable(self) -> bool:
        """Whether the same request can succeed after a pause."""
        if isinstance(self, Overloaded):
            return bool(self.reason)  # Without one it is gRPC's own: the message is too large.
        return isinstance(self, Unavailable)


class RuleRefused(TurnlogError):
    """The rule with the id `rule` forbids it. Nothing changed."""


class StaleSeq(TurnlogError):
    """The match is not at `expected_seq`. Get the view again."""


class RequestIdReused(TurnlogError):
    """An accepted request had this `request_id` and other content."""


class CursorLost(TurnlogError):
    """The log does not hold the entry that the cursor names."""


class InvalidRequest(TurnlogError):
    """The request is wrong in any state of play. `metadata["field"]` says where."""


class NotFound(TurnlogError):
    """There is no such game, match or entry."""


class Unauthenticated(TurnlogError):
    """The token is missing, wrong, expired or revoked, or its player has left."""


class Forbidden(TurnlogError):
    """The token does not allow the call."""


class Unavailable(TurnlogError):
    """No answer came in time. The request may or may not have been applied."""


class Overloaded(TurnlogError):
    """A limit was reached. Nothing changed."""


class BrokenHistory(TurnlogError):
    """The server contradicts the chain that this device has followed, so nothing was signed."""


class LinkExposed(UserWarning):
    """A move that was sent with a link is not in the record, and the server could see its dice."""


_BY_REASON = {"RULE_REFUSED": RuleRefused, "CURSOR_LOST": CursorLost}
_BY_CODE = {
    grpc.StatusCode.ABORTED: StaleSeq,
    grpc.StatusCode.ALREADY_EXISTS: RequestIdReused,
    grpc.StatusCode.INVALID_ARGUMENT: InvalidRequest,
    grpc.StatusCode.NOT_FOUND: NotFound,
    grpc.StatusCode.OUT_OF_RANGE: NotFound,
    grpc.StatusCode.UNAUTHENTICATED: Unauthenticated,
    grpc.StatusCode.PERMISSION_DENIED: Forbidden,
    grpc.StatusCode.UNAVAILABLE: Unavailable,
    grpc.StatusCode.DEADLINE_EXCEEDED: Unavailable,
    # A server that is stopping cancels the calls that it has not begun.
    grpc.StatusCode.CANCELLED: Unavailable,
    grpc.StatusCode.RESOURCE_EXHAUSTED: Overloaded,
}


def invalid(message: str) -> InvalidRequest:
    """A setting that the client itself refuses."""
    return InvalidRequest(message, grpc.StatusCode.INVALID_ARGUMENT)


def stream_closed() -> TurnlogError:
    return TurnlogError("The stream has been closed.", grpc.StatusCode.CANCELLED)


def from_status(status: Status) -> TurnlogError:
    info, code = ErrorInfo(), _CODES.get(status.code, grpc.StatusCode.UNKNOWN)
    localized = LocalizedMessage(message=status.message)
    for detail in status.details:
        detail.Unpack(info)
        detail.Unpack(localized)
    kind = _BY_REASON.get(info.reason) or _BY_CODE.get(code, TurnlogError)
    error = kind(status.message, code, info.reason, info.metadata)
    error.localized_message = localized.message
    return error


def status_of(error: TurnlogError) -> Status:
    status = Status(code=error.code.value[0], message=error.message)
    if error.reason:
        status.details.add().Pack(ErrorInfo(reason=error.reason, metadata=error.metadata))
    return status


def from_rpc_error(error: Any, server: str) -> TurnlogError:
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            return from_status(Status.FromString(value))
    code = error.code()
    if code in (grpc.StatusCode.UNKNOWN, grpc.StatusCode.INTERNAL):
        code = grpc.StatusCode.UNAVAILABLE  # How some broken connections show.
    message = f"The call to {server} failed: {error.details()}"
    return from_status(Status(code=code.value[0], message=message))


@overload
def response_of(result: SubmitResult) -> SubmitResponse: ...
@overload
def response_of(result: WatchResult) -> WatchResponse: ...
def response_of(result: SubmitResult | WatchResult) -> SubmitResponse | WatchResponse:
    """One answer of a batch or a stream. Raises what `submit` or `watch` would have."""
    if result.HasField("error"):
        raise from_status(result.error)
    return result.response
