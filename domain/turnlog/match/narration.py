"""An entry in plain sentences."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from turnlog.engine.errors import game_code
from turnlog.engine.optional_parts import Step
from turnlog.engine.text import count, listing
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.results import team_of
from turnlog.match.model.config import MatchConfig
from turnlog.match.model.times import millis, span
from turnlog.match.model.undoable import taken_back_to
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Event

CALLED_OFF = {
    log.END_REASON_ABORTED: "The operator calls the match off.",
    log.END_REASON_LOBBY_EXPIRED: "Nobody started the match in time, so it expires.",
    log.END_REASON_ABANDONED: "Nobody is playing, so the match is abandoned.",
    log.END_REASON_VOIDED: "The operator rules the match void.",
    log.END_REASON_GAME_FAULT: "The game's code has failed, so the match is called off.",
    log.END_REASON_AGREED_CALL_OFF: "The match is called off by agreement.",
}
LEAD_INS = {
    log.END_REASON_ENTRY_LIMIT: "The match has reached its limit of entries. ",
    log.END_REASON_AWARDED: "The operator rules on the result. ",
}
PROPOSALS = {
    log.PROPOSAL_KIND_TIE: "a tie",
    log.PROPOSAL_KIND_CALL_OFF: "calling the match off",
}


class Sentence(NamedTuple):
    rule: str
    text: str
    working: Sequence[Step] = ()


def tell(config: MatchConfig, header: log.Header, events: Iterable[Event]) -> list[Sentence]:
    """The entry's sentences, given the events that the listener may see."""
    game = config.game
    sentences = [sentence] if (sentence := _change(config, header)) else []
    if header.HasField("started") and (teams := config.teams):
        sentences.append(Sentence("GEN-38", f"Teams: {'; '.join(map(_seats, teams))}."))
    if sentence := _closing(header):
        sentences.append(sentence)
    with game_code(game.id):
        for event in events:
            fact = envelopes(game).open_event(event)
            if text := game.describe(config.setup, fact):
                sentences.append(Sentence(event.rule, text, game.explain(config.setup, fact)))
    waits = millis(header.awaited_return.deadline) - millis(header.time)
    if header.HasField("awaited_return") and waits == config.idle_timeout:
        whom = f"seat {header.awaited_return.seat}"
        sentences.append(Sentence("GEN-41", f"The bots wait up to {span(waits)} for {whom}."))
    if header.HasField("result"):
        sentences.append(Sentence(header.result.rule, tell_result(header.result)))
    return sentences


def tell_result(result: log.Result) -> str:
    if result.reason in CALLED_OFF:
        return CALLED_OFF[result.reason]
    if len(result.winners) > 1 and any(set(result.winners) <= set(t.seats) for t in result.teams):
        winners = f"Seats {listing(result.winners)} win as a team."
    elif len(result.winners) > 1:
        winners = f"Seats {listing(result.winners)} share the win."
    else:
        winners = f"Seat {result.winners[0]} wins." if result.winners else "Nobody wins."
    if result.reason == log.END_REASON_AGREED_TIE:
        winners = f"The seats still in play agree to a tie. {winners}"
    stand_ins = "".join(map(_stand_in, result.seats))
    return LEAD_INS.get(result.reason, "") + winners + _scores(result) + stand_ins


def _scores(result: log.Result) -> str:
    """By rank. Partners with the same score are named together."""
    teams = [team.seats for team in result.teams]
    holders: dict[tuple[int, int], list[int]] = {}
    for _, (seat, score) in sorted(zip(result.ranks, enumerate(result.scores, 1), strict=False)):
        holders.setdefault((score, team_of(teams, seat)[0]), []).append(seat)
    told = [f"{score:,} for {_seats(sorted(seats))}" for (score, _), seats in holders.items()]
    return f" Scores: {'; '.join(told)}." if told else ""


def _seats(seats: Sequence[int]) -> str:
    return f"{'seats' if len(seats) > 1 else 'seat'} {listing(seats)}"


def _stand_in(seat: log.SeatResult) -> str:
    if seat.began != log.HOLDER_PLAYER or not seat.bot_played:
        return ""
    if seat.finished == log.HOLDER_BOT:
        return f" A bot finished for seat {seat.seat}'s player."
    return f" A bot played part of the match for seat {seat.seat}'s player."


def tell_proposal(proposal: log.Proposal | log.Proposed) -> str:
    """What is proposed, to follow the word "proposes"."""
    return PROPOSALS.get(proposal.kind) or f"taking play back to entry {proposal.to_seq}"


def _closing(header: log.Header) -> Sentence | None:
    """What became of a proposal, where neither the entry's own sentence nor a result says so."""
    closed = header.closed_proposal
    if closed.outcome == log.PROPOSAL_OUTCOME_LAPSED:
        return Sentence("GEN-27", f"Seat {closed.seat}'s proposal lapses.")
    if closed.outcome == log.PROPOSAL_OUTCOME_DECLINED and header.HasField("proposed"):
        return Sentence("GEN-27", "A bot declines.")
    if to_seq := taken_back_to(header):
        return Sentence("GEN-29", f"Play is taken back to where it stood after entry {to_seq}.")
    return None


def _change(config: MatchConfig, header: log.Header) -> Sentence | None:
    seat, by_clock = header.actor.seat, header.actor.kind == log.ACTOR_KIND_CLOCK
    by_silence = by_clock and not config.clocked
    match header.WhichOneof("change"):
        case "bot_seated" | "resigned" if by_silence:
            return Sentence("GEN-40", _silence(config, header))
        case "played" if by_clock:
            return Sentence("GEN-12", f"Seat {seat} is out of time, so its default is played.")
        case "created":
            return Sentence("", _created(config, header.created))
        case "joined":
            adds = " and adds to the dice's secret" if header.joined.entropy else ""
            key = " with a key of its own" if header.joined.HasField("enrolment") else ""
            return Sentence("GEN-8", f"A player takes seat {seat}{key}{adds}.")
        case "enrolled":
            return Sentence("GEN-31", f"Seat {seat} enrols a key, and signs from now on.")
        case "seats_closed":
            return Sentence("GEN-34", "The seats are final. Each with a key now adds to the dice.")
        case "revealed":
            return Sentence("GEN-34", f"Seat {seat} adds a secret of its own to the dice.")
        case "reopened":
            absent = listing(header.reopened.withheld_seats, "or")
            text = f"Nothing has come from seat {absent}, so the lobby is open again."
            return Sentence("GEN-44", text)
        case "rekeyed":
            return Sentence("GEN-37", f"The operator gives seat {seat} a new key.")
        case "aborted" if header.aborted.withheld_seats:
            seats = listing(header.aborted.withheld_seats, "or")
            return Sentence("GEN-34", f"The start has waited in vain for seat {seats}.")
        case "reserved":
            return Sentence("GEN-10", f"Seat {seat} is kept for an invited player.")
        case "left":
            return Sentence("GEN-10", _left(header))
        case "bot_seated" if by_clock:
            return Sentence("GEN-13", f"Seat {seat} is out of time once too often. A bot takes it.")
        case "bot_seated":
            return Sentence("GEN-16", f"A bot takes seat {seat}.")
        case "started":
            return _started(header.started)
        case "proposed":
            return Sentence("GEN-27", f"Seat {seat} proposes {tell_proposal(header.proposed)}.")
        case "answered" if header.closed_proposal.outcome == log.PROPOSAL_OUTCOME_WITHDRAWN:
            return Sentence("GEN-27", f"Seat {seat} withdraws its proposal.")
        case "answered":
            verb = "agrees" if header.answered.accept else "declines"
            return Sentence("GEN-27", f"Seat {seat} {verb}.")
        case "reclaimed" if header.actor.kind == log.ACTOR_KIND_OPERATOR:
            return Sentence("GEN-26", f"The operator gives seat {seat} back to its player.")
        case "reclaimed":
            return Sentence("GEN-26", f"The player takes seat {seat} back from the bot.")
        case "resigned" if header.resigned.with_seats:
            seats = listing(sorted([seat, *header.resigned.with_seats]))
            return Sentence("GEN-13", f"Seats {seats} are out of time once too often, and forfeit.")
        case "aborted" if header.status == log.MATCH_STATUS_ENDED:
            return Sentence("GEN-22", "Nobody is playing on, so the match ends as it stands.")
        case "resigned" if by_clock:
            return Sentence("GEN-13", f"Seat {seat} is out of time once too often, and forfeits.")
        case "resigned":
            return Sentence("GEN-6", f"Seat {seat} resigns.")
        case "paused" if header.paused.after_restore:
            text = "The server was restored from a backup, so the match is paused."
            return Sentence("GEN-42", f"{text} Later moves may have been lost.")
        case "resumed" if header.resumed.after_restore:
            return Sentence("GEN-42", "The match resumes, with dice that players may have seen.")
        case "paused" if header.paused.by_staff:
            return Sentence("GEN-5", "Support pauses the match.")
        case "paused":
            return Sentence("GEN-5", "The match is paused.")
        case "resumed":
            return Sentence("GEN-5", "The match resumes.")
        case "credited":
            downtime = span(millis(header.credited.downtime))
            is_clocked = config.clocked and header.status != log.MATCH_STATUS_LOBBY
            effect = "Clocks get that back" if is_clocked else "The match expires that much later"
            return Sentence("GEN-15", f"The server was down for {downtime}. {effect}.")
    return None


def _created(config: MatchConfig, created: log.Created) -> str:
    text = f"A match of {config.game.name} is created for {count(created.seats, 'seat')}."
    if created.HasField("origin"):
        text += f" It is forked from entry {created.origin.seq} of another match."
    elif created.from_position:
        text += " It starts from a given position."
    if created.signed_play:
        text += " Every player signs their moves."
    if created.shuffle_unseen:
        text += " Its start shuffles what nobody had seen."
    givers = "Services" if created.dice_from_services_only else "Its callers"
    return text + (f" {givers} may give the dice." if created.scripted else "")


def _silence(config: MatchConfig, header: log.Header) -> str:
    seat, how_long = header.actor.seat, span(config.idle_timeout)
    if header.HasField("bot_seated"):
        return f"Seat {seat} has not moved for {how_long}, so a bot takes over."
    if others := header.resigned.with_seats:
        return (
            f"Seats {listing(sorted([seat, *others]))} have not moved for {how_long}, and forfeit."
        )
    return f"Seat {seat} has not moved for {how_long}, and forfeits."


def _started(started: log.Started) -> Sentence:
    text = "The host starts the match" if started.seat else "The match starts"
    if not (dropped := started.dropped_seats):
        return Sentence("GEN-25" if started.seat else "GEN-9", f"{text}.")
    seats = _seats(dropped)
    return Sentence("GEN-25", f"{text} without {seats}. The others are numbered from 1, in order.")


def _left(header: log.Header) -> str:
    left = header.left
    own_choice = header.actor.kind == log.ACTOR_KIND_SEAT
    text = f"The player leaves seat {left.seat}" if own_choice else f"Seat {left.seat} is emptied"
    if left.bot:
        return f"{text}, and a bot takes it."
    return f"{text}, so it resigns." if left.resigned else f"{text}."
