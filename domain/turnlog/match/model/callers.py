"""Whose token caused an entry: what a header records of it, and how that is told."""

from typing import NamedTuple

from turnlog.engine.words import tell, template
from turnlog.v1 import log_pb2 as log

TOKENS = {
    log.CALLER_ROLE_ADMIN: template("an admin's token"),
    log.CALLER_ROLE_SERVICE: template("a service's token"),
    log.CALLER_ROLE_AUDITOR: template("an auditor's token"),
    log.CALLER_ROLE_SEAT: template("the seat's own token"),
    log.CALLER_ROLE_INVITATION: template("an invitation"),
    log.CALLER_ROLE_SUPPORT: template("a support token"),
}

STAFF_ROLES = (log.CALLER_ROLE_ADMIN, log.CALLER_ROLE_SUPPORT)
"""Those whose pause no service can end (GEN-5)."""

_SETTING_UP = (log.Joined, log.Reserved, log.BotSeated, log.SeatsClosed, log.Revealed, log.Started)


class Sender(NamedTuple):
    role: log.CallerRole.ValueType = log.CALLER_ROLE_UNSPECIFIED
    subject: str = ""

    def is_named_in(self, actor: log.ActorKind.ValueType, change: object, in_lobby: bool) -> bool:
        """Whether the entry records the subject too. Filling a lobby is routine, and so is a
        service that passes on its players' moves."""
        if not self.subject or (in_lobby and isinstance(change, _SETTING_UP)):
            return False
        return actor == log.ACTOR_KIND_OPERATOR or self.role == log.CALLER_ROLE_ADMIN


NOBODY = Sender()
"""For the clock and the bots, which have no token."""


def tell_token(header: log.Header) -> str:
    """To follow the words "sent with". Empty if the entry records no token."""
    unknown = template("a token of an unknown role")
    return tell(TOKENS.get(header.caller_role, unknown)) if header.caller_role else ""
