"""A failure as a gRPC status."""

from collections.abc import Callable
from contextvars import ContextVar

import google.rpc.code_pb2 as codes
from google.rpc.error_details_pb2 import ErrorInfo, LocalizedMessage
from google.rpc.status_pb2 import Status

from turnlog.engine.words import Language, Reader, Text, Who, reading, tell
from turnlog.failures import Failure
from turnlog.v1 import errors_pb2 as reasons

DOMAIN = "turnlog"
MAX_MESSAGE = 500
"""Statuses travel in HTTP/2 headers, which clients limit to a few kilobytes."""

accepted_language = ContextVar[Callable[[], Language] | None]("accepted_language", default=None)
"""Finds the language that the present call asked for, if it sent `accept-language`."""

CODES = {
    reasons.ERROR_REASON_RULE_REFUSED: codes.FAILED_PRECONDITION,
    reasons.ERROR_REASON_INVALID_ARGUMENT: codes.INVALID_ARGUMENT,
    reasons.ERROR_REASON_GAME_NOT_FOUND: codes.NOT_FOUND,
    reasons.ERROR_REASON_MATCH_NOT_FOUND: codes.NOT_FOUND,
    reasons.ERROR_REASON_ENTRY_NOT_FOUND: codes.OUT_OF_RANGE,
    reasons.ERROR_REASON_STALE_SEQ: codes.ABORTED,
    reasons.ERROR_REASON_REQUEST_ID_REUSED: codes.ALREADY_EXISTS,
    reasons.ERROR_REASON_TOKEN_INVALID: codes.UNAUTHENTICATED,
    reasons.ERROR_REASON_FORBIDDEN: codes.PERMISSION_DENIED,
    reasons.ERROR_REASON_UNSUPPORTED_VERSION: codes.FAILED_PRECONDITION,
    reasons.ERROR_REASON_CURSOR_LOST: codes.FAILED_PRECONDITION,
    reasons.ERROR_REASON_STORE_UNAVAILABLE: codes.UNAVAILABLE,
    reasons.ERROR_REASON_GAME_TOO_SLOW: codes.UNAVAILABLE,
    reasons.ERROR_REASON_SHUTTING_DOWN: codes.UNAVAILABLE,
    reasons.ERROR_REASON_OVERLOADED: codes.RESOURCE_EXHAUSTED,
    reasons.ERROR_REASON_RATE_LIMITED: codes.RESOURCE_EXHAUSTED,
    reasons.ERROR_REASON_READER_TOO_SLOW: codes.RESOURCE_EXHAUSTED,
    reasons.ERROR_REASON_ARCHIVE_DAMAGED: codes.DATA_LOSS,
    reasons.ERROR_REASON_GAME_FAULT: codes.INTERNAL,
    reasons.ERROR_REASON_SERVER_FAULT: codes.INTERNAL,
}


def status_of(failure: Failure) -> Status:
    status = Status(code=CODES[failure.reason], message=failure.message[:MAX_MESSAGE])
    metadata = {name: value[:200] for name, value in failure.metadata.items()}
    if failure.reason == reasons.ERROR_REASON_RULE_REFUSED:
        metadata |= _template_of(failure.message)
    status.details.add().Pack(
        ErrorInfo(reason=failure.reason_name, domain=DOMAIN, metadata=metadata)
    )
    if find_language := accepted_language.get():
        with reading(Reader(language := find_language())):
            message = tell(failure.message)[:MAX_MESSAGE]
        status.details.add().Pack(LocalizedMessage(locale=language.tag, message=message))
    return status


def _template_of(message: str) -> dict[str, str]:
    """A message's id is its template, as in the catalogs."""
    template, values = (
        (message.template, message.values) if isinstance(message, Text) else (message, {})
    )
    shown = {
        name: value.seat if isinstance(value, Who) else value for name, value in values.items()
    }
    named = {f"value_{name}": str(value)[:100] for name, value in shown.items()}
    return {"message_id": template[:MAX_MESSAGE], **named}
