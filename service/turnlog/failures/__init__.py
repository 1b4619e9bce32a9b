"""A call that failed for one of the reasons in turnlog.v1.ErrorReason."""

from eventsourcing.persistence import PersistenceError

from turnlog.engine import Invalid, Refusal, quoted
from turnlog.engine.errors import GameFault, Unsupported
from turnlog.match.gameplay.catalog import UnknownGame
from turnlog.store.archive.errors import ArchiveDamaged, ArchiveUnavailable, MatchDeleted
from turnlog.v1 import errors_pb2 as reasons


class Failure(Exception):
    def __init__(self, reason: reasons.ErrorReason.ValueType, message: str, **metadata: object):
        super().__init__(message)
        self.reason = reason
        self.message = message
        self.metadata = {name: str(value) for name, value in metadata.items()}

    @property
    def reason_name(self) -> str:
        return reasons.ErrorReason.Name(self.reason).removeprefix("ERROR_REASON_")


class Overrun(BaseException):
    """Stops a game's code that has run for too long. It is no Exception, so that neither the game
    nor a verifier takes it for an outcome: a starved node can overrun in sound code."""

    def failure(self) -> Failure:
        message = "The game's code took too long, and nothing was stored. Try again."
        return Failure(reasons.ERROR_REASON_GAME_TOO_SLOW, message)


def no_match(match_id: str) -> Failure:
    return Failure(reasons.ERROR_REASON_MATCH_NOT_FOUND, f"There is no match {quoted(match_id)}.")


def shutting_down() -> Failure:
    return Failure(reasons.ERROR_REASON_SHUTTING_DOWN, "The server is stopping. Try again.")


def first_line(error: PersistenceError) -> str:
    """The rest of a database's message may quote a row, and so a secret."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def without_frames(error: BaseException) -> BaseException:
    """Drop the traceback of an error that is an answer; that of a fault is kept for the log.

    The frames in a traceback often hold the error in turn, and so keep the whole request until the
    next garbage collection.
    """
    if isinstance(error, Failure | Refusal | Invalid):
        error.__traceback__ = error.__context__ = error.__cause__ = None
    return error


def as_failure(error: BaseException) -> Failure:
    match error:
        case Failure():
            return error
        case Overrun():
            return error.failure()
        case Refusal():
            return Failure(reasons.ERROR_REASON_RULE_REFUSED, error.message, rule=error.rule)
        case Invalid():
            return Failure(reasons.ERROR_REASON_INVALID_ARGUMENT, str(error), field=error.place)
        case UnknownGame():
            return Failure(reasons.ERROR_REASON_GAME_NOT_FOUND, str(error))
        case Unsupported():
            return Failure(reasons.ERROR_REASON_UNSUPPORTED_VERSION, str(error))
        case GameFault():
            return Failure(reasons.ERROR_REASON_GAME_FAULT, f"{error} Nothing was stored.")
        case MatchDeleted():
            return Failure(reasons.ERROR_REASON_MATCH_NOT_FOUND, str(error), deleted="true")
        case ArchiveUnavailable():
            message = f"{error.message} Send the same request again."
            return Failure(reasons.ERROR_REASON_STORE_UNAVAILABLE, message)
        case ArchiveDamaged():
            return Failure(reasons.ERROR_REASON_ARCHIVE_DAMAGED, error.message)
        case PersistenceError():
            message = "The database is not answering. Send the same request again."
            return Failure(reasons.ERROR_REASON_STORE_UNAVAILABLE, message)
    return Failure(reasons.ERROR_REASON_SERVER_FAULT, "The server failed. Its log says why.")
