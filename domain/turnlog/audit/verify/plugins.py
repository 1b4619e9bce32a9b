"""Tells a fault of an installed plug-in from a fault of the record that it fails to replay."""

from turnlog.audit.verify.chain import Failed
from turnlog.engine import Invalid, Refusal
from turnlog.engine.chance import Source
from turnlog.engine.errors import GameFault
from turnlog.engine.words import Verbatim, say
from turnlog.match.aggregate import Match
from turnlog.match.model.actions import Action
from turnlog.match.model.entry import Entry

TRIALS = 32


def is_deterministic(match: Match, entry: Entry, source: Source) -> bool:
    """Whether the entry's action has one outcome, however often it is judged."""

    def outcome() -> object:
        try:
            draft = match.judge(Action.behind(entry), entry.time, entry.body.salt, source)
        except (Refusal, Invalid, GameFault) as error:
            return str(error)
        return draft.header, draft.body

    first = outcome()
    return all(outcome() == first for _ in range(TRIALS))


class PluginDisagrees(Failed):
    """An entry is not what a plug-in's code gives. Unlike a built-in game's, that code may not be
    the code that the server ran."""

    def __init__(self, failure: Failed, game: str, *, deterministic: bool) -> None:
        seq, kind, message = failure.fault.seq, failure.fault.kind, failure.message
        if deterministic:
            advice = say(
                "The plug-in {game} here may not be the one that the server ran: it may have been"
                " changed without a new rules_version, or may depend on the process that it runs "
                "in. Install the server's release of it, and check again. Only if that fails too "
                "is the server at fault.",
                game=Verbatim(game),
            )
        else:
            message = say(
                "The plug-in {game} is not deterministic: judged again and again, entry {seq} has"
                " different outcomes.",
                game=Verbatim(game),
                seq=Verbatim(seq),
            )
            advice = say(
                "No record of it can be checked until its author has mended that. Its rules may "
                "use only the position, the command and the table's dice."
            )
        super().__init__(seq, kind, message, advice)
