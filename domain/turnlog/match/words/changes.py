"""What each kind of entry did, as a rule and a sentence.

Where a seat is a place to sit, it has its number. Where it is someone who plays, it is a `Who`.
"""

from turnlog.engine.words import Who, count, listing, say, sentences
from turnlog.match.model.config import MatchConfig
from turnlog.match.model.times import millis, span
from turnlog.match.model.undoable import taken_back_to
from turnlog.v1 import log_pb2 as log

Told = tuple[str, str]


def tell_change(config: MatchConfig, header: log.Header) -> Told | None:
    if header.actor.kind == log.ACTOR_KIND_CLOCK and (told := _by_the_clock(config, header)):
        return told
    return _of_slow_games(header) or _of_seats(config, header) or _of_play(header)


def tell_closing(header: log.Header) -> Told | None:
    """What became of a proposal, where neither the entry's own sentence nor a result says so."""
    closed = header.closed_proposal
    if closed.outcome == log.PROPOSAL_OUTCOME_LAPSED:
        return "GEN-27", say("{who:#'s|your} proposal lapses.", who=Who(closed.seat))
    if closed.outcome == log.PROPOSAL_OUTCOME_DECLINED and header.HasField("proposed"):
        return "GEN-27", say("A bot declines.")
    if taken_back_to(header):
        return "GEN-29", say("Those moves are taken back.")
    return None


def tell_proposal(proposal: log.Proposal | log.Proposed) -> str:
    who = Who(proposal.seat)
    if proposal.kind == log.PROPOSAL_KIND_TIE:
        return say("{who} {:proposes|propose} a tie.", who=who)
    if proposal.kind == log.PROPOSAL_KIND_CALL_OFF:
        return say("{who} {:proposes|propose} calling the match off.", who=who)
    return say("{who} {:proposes|propose} a take-back.", who=who)


def _by_the_clock(config: MatchConfig, header: log.Header) -> Told | None:
    who = listing(map(Who, sorted([header.actor.seat, *header.resigned.with_seats])))
    match header.WhichOneof("change"):
        case "played":
            return "GEN-12", say("{who} {:is|are} out of time, so the clock moves.", who=who)
        case "bot_seated" if config.clocked:
            return "GEN-13", say(
                "{who} {:is|are} out of time once too often. A bot takes over.", who=who
            )
        case "resigned" if config.clocked:
            return "GEN-13", say(
                "{who} {:is|are} out of time once too often, and {:forfeits|forfeit}.", who=who
            )
        case "bot_seated":
            time = span(config.idle_timeout)
            return "GEN-40", say(
                "{who} {:has|have} not moved for {time}, so a bot takes over.", who=who, time=time
            )
        case "resigned":
            time = span(config.idle_timeout)
            return "GEN-40", say(
                "{who} {:has|have} not moved for {time}, and {who:forfeits|forfeit}.",
                who=who,
                time=time,
            )
        case "credited":
            down = say(
                "The server was down for {time}.", time=span(millis(header.credited.downtime))
            )
            if config.clocked and header.status != log.MATCH_STATUS_LOBBY:
                return "GEN-15", sentences(down, say("Clocks get that back."))
            return "GEN-15", sentences(down, say("The match expires that much later."))
    return None


def _of_slow_games(header: log.Header) -> Told | None:
    who = Who(header.actor.seat)
    match header.WhichOneof("change"):
        case "played" if header.actor.kind == log.ACTOR_KIND_FORCED:
            return "GEN-48", say(
                "{who} {:has|have} only one move, so the referee makes it.", who=who
            )
        case "vacation" if header.vacation.away:
            time = span(millis(header.clocks[who.seat - 1].away_until) - millis(header.time))
            return "GEN-46", say("{who} {:is|are} away for up to {time}.", who=who, time=time)
        case "vacation":
            return "GEN-46", say("{who} {:is|are} back.", who=who)
        case "time_given":
            time = span(millis(header.time_given.time))
            return "GEN-47", say("The operator gives {who} {time} more.", who=who, time=time)
        case "forced_moves_set" if header.forced_moves_set.enabled:
            return "GEN-48", say("{who} {:lets|let} the referee make forced moves.", who=who)
        case "forced_moves_set":
            return "GEN-48", say("{who} will make every move from now on.", who=who)
    return None


def _of_seats(config: MatchConfig, header: log.Header) -> Told | None:
    seat, in_lobby = header.actor.seat, header.status == log.MATCH_STATUS_LOBBY
    match header.WhichOneof("change"):
        case "created":
            return "", _created(config, header.created)
        case "joined":
            adds = say("That player adds a secret to the dice.") if header.joined.entropy else ""
            signs = (
                say("That player will sign every move.")
                if header.joined.HasField("enrolment")
                else ""
            )
            return "GEN-8", sentences(say("A player takes seat {seat}.", seat=seat), signs, adds)
        case "enrolled":
            return "GEN-31", say("The player in seat {seat} will sign every move.", seat=seat)
        case "seats_closed":
            return "GEN-34", say("The seats are final. Each player who signs now adds to the dice.")
        case "revealed":
            return "GEN-34", say("The player in seat {seat} adds a secret to the dice.", seat=seat)
        case "reopened":
            absent = listing(header.reopened.withheld_seats, "or")
            return "GEN-44", say(
                "Nothing has come from seat {absent}, so the lobby is open again.", absent=absent
            )
        case "aborted" if absent_seats := header.aborted.withheld_seats:
            return "GEN-34", say(
                "The start has waited in vain for seat {absent}.",
                absent=listing(absent_seats, "or"),
            )
        case "reserved":
            return "GEN-10", say("Seat {seat} is kept for an invited player.", seat=seat)
        case "left":
            return "GEN-10", _left(header)
        case "bot_seated" if in_lobby:
            return "GEN-16", say("A bot takes seat {seat}.", seat=seat)
        case "bot_seated":
            return "GEN-16", say("A bot takes over from {who}.", who=Who(seat))
        case "started":
            return _started(header.started)
    return None


def _of_play(header: log.Header) -> Told | None:
    who = Who(header.actor.seat)
    match header.WhichOneof("change"):
        case "rekeyed":
            return "GEN-37", say("The operator replaces {who:#'s|your} signing key.", who=who)
        case "proposed":
            return "GEN-27", tell_proposal(header.proposed)
        case "answered" if header.closed_proposal.outcome == log.PROPOSAL_OUTCOME_WITHDRAWN:
            return "GEN-27", say("{who} {:withdraws|withdraw} the proposal.", who=who)
        case "answered" if header.answered.accept:
            return "GEN-27", say("{who} {:agrees|agree}.", who=who)
        case "answered":
            return "GEN-27", say("{who} {:declines|decline}.", who=who)
        case "reclaimed" if header.actor.kind == log.ACTOR_KIND_OPERATOR:
            return "GEN-26", say("The operator lets {who} take over from the bot again.", who=who)
        case "reclaimed":
            return "GEN-26", say(
                "{who} {:is|are} back, and {:takes|take} over from the bot.", who=who
            )
        case "aborted" if header.status == log.MATCH_STATUS_ENDED:
            return "GEN-22", say("Nobody is playing on, so the match ends as it stands.")
        case "resigned":
            return "GEN-6", say("{who} {:resigns|resign}.", who=who)
        case "paused" if header.paused.after_restore:
            restored = say("The server was restored from a backup, so the match is paused.")
            return "GEN-42", sentences(restored, say("Later moves may have been lost."))
        case "resumed" if header.resumed.after_restore:
            return "GEN-42", say("The match resumes, with dice that players may have seen.")
        case "paused" if header.paused.by_staff:
            return "GEN-5", say("Support pauses the match.")
        case "paused":
            return "GEN-5", say("The match is paused.")
        case "resumed":
            return "GEN-5", say("The match resumes.")
    return None


def _created(config: MatchConfig, created: log.Created) -> str:
    seats = count(created.seats, "seat")
    texts = [say("A match of {game} is created for {seats}.", game=config.game.name, seats=seats)]
    if created.HasField("origin"):
        texts.append(say("It is forked from entry {seq} of another match.", seq=created.origin.seq))
    elif created.from_position:
        texts.append(say("It starts from a given position."))
    if created.signed_play:
        texts.append(say("Every player signs their moves."))
    if created.shuffle_unseen:
        texts.append(say("Its start shuffles what nobody had seen."))
    if created.scripted and created.dice_from_services_only:
        texts.append(say("Services may give the dice."))
    elif created.scripted:
        texts.append(say("Its callers may give the dice."))
    return sentences(*texts)


def _started(started: log.Started) -> Told:
    start = say("The host starts the match.") if started.seat else say("The match starts.")
    if not (dropped := len(started.dropped_seats)):
        return "GEN-25" if started.seat else "GEN-9", start
    without = say("{dropped:# empty seat is|# empty seats are} left out.", dropped=dropped)
    return "GEN-25", sentences(start, without, say("The others are numbered from 1, in order."))


def _left(header: log.Header) -> str:
    left, own_choice = header.left, header.actor.kind == log.ACTOR_KIND_SEAT
    if header.status == log.MATCH_STATUS_LOBBY:
        if own_choice:
            return say("The player leaves seat {seat}.", seat=left.seat)
        return say("Seat {seat} is emptied.", seat=left.seat)
    who = Who(left.seat)
    went = (
        say("{who} {:leaves|leave}.", who=who)
        if own_choice
        else say("The operator removes {who}.", who=who)
    )
    if left.bot:
        return sentences(went, say("A bot takes over."))
    return sentences(went, say("That counts as resigning.") if left.resigned else "")
