package check

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A holder is who sits in a seat, as far as the headers say.
type holder struct {
	taken, reserved, vacated bool // taken and vacated are by a player
	bot                      bool
	hadPlayer, hadBot        bool
	timedOut, resigned       bool
	keyed, forcedMoves       bool
	proposals                int32
}

func (s holder) isEmpty() bool { return !s.taken && !s.bot && !s.vacated }

// An umpire applies as much of the general rules as headers can show. See header-rules.md.
type umpire struct {
	terms    terms
	last, h  header
	before   []holder
	after    []holder
	pause    pause
	wait     int64 // how long the lobby waits, outages apart
	reopened bool
	hasKeys  bool
	err      error
}

var (
	inLobby  = []int32{statusLobby}
	running  = []int32{statusRunning}
	underWay = []int32{statusRunning, statusPaused}
	notOver  = []int32{statusLobby, statusRunning, statusPaused}
)

// kinds gives, for each kind of entry, who may cause it and which statuses it may follow.
var kinds = map[protowire.Number]struct {
	actors, follows []int32
	ofASeat         bool
}{
	changeJoined:      {[]int32{actorSeat}, inLobby, true},
	changeEnrolled:    {[]int32{actorSeat}, inLobby, true},
	changeRevealed:    {[]int32{actorSeat}, inLobby, true},
	changeReserved:    {[]int32{actorOperator}, inLobby, true},
	changeSeatsClosed: {[]int32{actorOperator, actorSeat}, inLobby, false},
	changeStarted:     {[]int32{actorOperator, actorSeat, actorClock}, inLobby, false},
	changeReopened:    {[]int32{actorOperator, actorClock}, inLobby, false},
	changePlayed:      {[]int32{actorSeat, actorClock, actorBot, actorForced}, running, true},
	changeProposed:    {[]int32{actorSeat}, running, true},
	changeAnswered:    {[]int32{actorSeat}, running, true},
	changeResigned:    {[]int32{actorSeat, actorClock}, underWay, true},
	changeReclaimed:   {[]int32{actorSeat, actorOperator}, underWay, true},
	changeRekeyed:     {[]int32{actorOperator}, underWay, true},
	changePaused:      {[]int32{actorOperator}, underWay, false},
	changeResumed:     {[]int32{actorOperator}, []int32{statusPaused}, false},
	changeLeft:        {[]int32{actorSeat, actorOperator}, notOver, true},
	changeBotSeated:   {[]int32{actorClock, actorOperator}, notOver, true},
	changeAborted:     {[]int32{actorClock, actorOperator}, notOver, false},
	changeCredited:    {[]int32{actorClock}, []int32{statusLobby, statusRunning}, false},
	changeVacation:    {[]int32{actorSeat}, underWay, true},
	changeTimeGiven:   {[]int32{actorOperator}, underWay, true},
	changeForcedMoves: {[]int32{actorSeat}, notOver, true},
	changeRuled:       {[]int32{actorOperator}, []int32{statusEnded, statusAborted}, false},
}

func (u *umpire) require(holds bool, field string) {
	if !holds && u.err == nil {
		u.err = problem("it does not record the {field} that the rules give", field)
	}
}

// check takes the next header. Each step may rely on those before it.
func (u *umpire) check(h header) error {
	u.last, u.h, u.before = u.h, h, u.after
	u.require(!h.deleted, "deleted")
	steps := []func(){u.checkKind, u.checkHolder, u.checkPause}
	if h.seq == 1 {
		u.terms, steps = h.created, []func(){u.checkTerms}
	}
	for _, step := range append(steps, u.checkCaller, u.moveSeats, u.checkDecisions, u.checkProposal, u.checkResult, u.checkTimes) {
		if step(); u.err != nil {
			break
		}
	}
	return u.err
}

func (u *umpire) checkTerms() {
	t := u.terms
	u.require(u.h.actor == actorOperator && u.h.actorSeat == 0, "actor")
	u.require(len(u.h.link) == 0, "link")
	u.require(u.h.status == statusLobby, "status")
	u.require(t.engineVersion >= 1 && t.engineVersion <= 3 && t.rulesVersion > 0 &&
		t.hostSeat >= 0 && t.hostSeat <= t.seats &&
		len(t.seedCommitment) == 32 && t.entryLimit > 0 && t.lobbyTimeout > 0 && t.idleTimeout > 0 &&
		(!t.clocked || t.freeTime()+t.bank > 0 && t.maxTimeouts > 0) &&
		(t.engineVersion >= 3 || t.perTurn == 0 && t.vacation == 0) && (t.perTurn == 0 || t.perDecision == 0) &&
		(t.engineVersion >= 3 || !t.signedPlay && !t.rematchOffers && t.startTimeout == unset) &&
		(t.scripted || !t.diceFromServicesOnly) &&
		(t.fromPosition || !t.shuffleUnseen && t.resignedSeats == nil) &&
		(t.allowedProposals != nil) == (t.proposalLimit > 0), "terms")
}

func (u *umpire) checkKind() {
	h, kind := u.h, kinds[u.h.change]
	u.require(slices.Contains(kind.follows, u.last.status), "change")
	u.require(slices.Contains(kind.actors, h.actor) && (h.change == changePlayed || h.actorSeat == h.seat), "actor")
	if kind.ofASeat || h.actor == actorSeat {
		u.require(h.actorSeat >= 1 && int(h.actorSeat) <= len(u.before), "actor")
	} else {
		u.require(h.actorSeat == 0, "actor")
	}
	status := u.last.status
	switch h.change {
	case changeStarted, changeResumed:
		status = statusRunning
	case changePaused:
		status = statusPaused
	}
	// checkResult sees to the ways in which a match may end.
	mustEnd := h.change == changeAborted || h.plays() && h.seq >= u.terms.entryLimit
	u.require(h.status == status && !mustEnd || h.over() && !u.last.over(), "status")
}

func (u *umpire) checkHolder() {
	h, t, wasInLobby := u.h, u.terms, u.last.status == statusLobby
	if h.change == changeStarted || h.change == changeSeatsClosed {
		empty, host := seatsWhere(u.before, holder.isEmpty), t.hostSeat
		u.require(slices.Equal(h.otherSeats, empty) && (empty == nil || !t.fromPosition), "dropped seats")
		for _, number := range empty {
			if h.change == changeStarted && number < t.hostSeat {
				host--
			}
		}
		u.require(h.actor != actorSeat || h.actorSeat == host && !slices.Contains(empty, t.hostSeat), "actor")
		u.require(h.change != changeStarted || (h.actor == actorClock) == u.hasKeys, "actor")
	}
	if !kinds[h.change].ofASeat {
		return
	}
	s, holds := u.before[h.actorSeat-1], true
	switch h.change {
	case changeJoined, changeReserved:
		holds = s.isEmpty() && len(h.entropy) <= 64
	case changeEnrolled:
		holds = s.taken
	case changePlayed, changeResigned, changeProposed, changeAnswered:
		asked, _ := u.last.decisionOf(h.actorSeat)
		holds = (asked.forced || h.actor != actorForced) && s.bot == (h.actor == actorBot) && !s.vacated &&
			!(s.resigned && (h.change == changeResigned || h.change == changeProposed)) &&
			(h.actor == actorClock || h.otherSeats == nil) &&
			(h.change != changeProposed || s.proposals < t.proposalLimit)
	case changeVacation:
		holds = s.taken && !s.resigned && t.clocked
	case changeTimeGiven:
		holds = t.engineVersion >= 3 && t.clocked && !s.resigned && h.timeGiven > 0
	case changeForcedMoves:
		holds = t.engineVersion >= 3 && s.taken && !s.keyed && s.forcedMoves != h.turnsOn
	case changeBotSeated:
		holds = h.bot != 0 && (h.actor == actorClock && h.bot == t.substitute || h.actor != actorClock && (h.bot == 1 || h.bot == 2)) &&
			(wasInLobby || !s.resigned)
	case changeReclaimed:
		holds = s.bot && s.hadPlayer && (h.actor == actorOperator || s.timedOut)
	case changeLeft:
		holds = s.taken || s.timedOut || wasInLobby && h.actor == actorOperator && (s.bot || s.reserved)
		if h.bot != 0 || h.resigns {
			holds = holds && !wasInLobby && !s.resigned && h.bot == t.substitute && h.resigns == (t.substitute == 0)
		}
	}
	u.require(holds, "change")
}

func (u *umpire) checkPause() {
	h, p, wasPaused := u.h, u.h.pause, u.last.status == statusPaused
	isStaff := h.callerRole == roleAdmin || h.callerRole == roleSupport
	switch {
	case h.change == changePaused && (p.afterRestore || p.wasPaused):
		u.require(p.byStaff && p.afterRestore && p.wasPaused == (wasPaused && (u.pause.wasPaused || !u.pause.afterRestore)), "change")
	case h.change == changePaused && wasPaused:
		u.require(p.byStaff && !u.pause.byStaff, "change")
	case h.change == changeResumed || h.change == changeAborted && h.actor == actorOperator:
		u.require(h.change == changeAborted || p.afterRestore == u.pause.afterRestore, "change")
		u.require(isStaff || !u.pause.byStaff || u.terms.engineVersion < 3, "caller role")
	}
	if h.change == changePaused {
		u.pause = pause{p.byStaff || isStaff, p.afterRestore, p.wasPaused}
	} else if h.status != statusPaused {
		u.pause = pause{}
	}
}

func (u *umpire) checkCaller() {
	h := u.h
	isUnasked := h.actor == actorClock || h.actor == actorBot || h.actor == actorForced || u.terms.engineVersion < 2
	u.require(h.callerRole == 0 && len(h.callerDigest) == 0 || h.callerRole != 0 && !isUnasked, "caller role")
}

func (u *umpire) moveSeats() {
	h := u.h
	switch {
	case h.seq == 1:
		u.after = make([]holder, u.terms.seats)
		for i := range u.after {
			u.after[i].resigned = slices.Contains(u.terms.resignedSeats, int32(i+1))
		}
		return
	case h.change == changeStarted:
		u.after = slices.DeleteFunc(slices.Clone(u.before), holder.isEmpty)
		return
	case h.change == changeReopened:
		u.after = slices.Clone(u.before)
		for i := range u.after {
			u.after[i].keyed = false
		}
		return
	case !kinds[h.change].ofASeat || h.change == changePlayed:
		return
	}
	u.after = slices.Clone(u.before)
	s := &u.after[h.actorSeat-1]
	switch {
	case changesSeat(h) && h.status == statusLobby:
		joins, isBot := h.change == changeJoined, h.change == changeBotSeated
		*s = holder{taken: joins, hadPlayer: joins, reserved: h.change == changeReserved, bot: isBot, hadBot: isBot, resigned: s.resigned, keyed: h.enrolment != nil}
	case h.change == changeEnrolled:
		s.keyed, s.forcedMoves = true, false
	case h.change == changeForcedMoves:
		s.forcedMoves = h.turnsOn
	case h.change == changeProposed:
		s.proposals++
	case h.change == changeReclaimed:
		s.taken, s.bot, s.timedOut = true, false, false
	case h.bot != 0:
		s.taken, s.vacated, s.bot, s.hadBot, s.timedOut = false, false, true, true, h.actor == actorClock
	case h.change == changeLeft:
		s.taken, s.vacated, s.timedOut, s.resigned = false, true, false, s.resigned || h.resigns
	case h.change == changeResigned:
		for i := range u.after {
			u.after[i].resigned = u.after[i].resigned || h.concerns(int32(i+1))
		}
	}
}

func (u *umpire) checkDecisions() {
	h, last := u.h, u.last
	asking := seatsWhere(u.after, func(s holder) bool { return s.forcedMoves && !s.bot && h.status == statusRunning })
	for _, d := range h.awaited {
		u.require(!d.forced || slices.Contains(asking, d.seat), "awaited")
	}
	switch {
	case h.over():
		u.require(h.awaited == nil && h.offered == nil, "awaited")
	case !h.plays() && !h.takesBack():
		u.require(slices.EqualFunc(h.awaited, last.awaited, decision.isSame), "awaited")
		u.require(slices.Equal(h.offered, last.offered), "offered seats")
	default:
		seen := map[int32]bool{}
		for _, d := range h.awaited {
			isKept := slices.ContainsFunc(last.awaited, d.isSame) && !h.takesBack()
			isNew := d.id == h.seq && (!d.marked || u.hasKeys && u.terms.engineVersion >= 3)
			u.require(d.seat >= 1 && int(d.seat) <= len(u.after) && !seen[d.seat] && (isNew || isKept), "awaited")
			seen[d.seat] = true
		}
		for i, number := range h.offered {
			u.require(number >= 1 && int(number) <= len(u.after) && (i == 0 || h.offered[i-1] < number), "offered seats")
		}
	}
}

func (u *umpire) checkProposal() {
	h, open := u.h, u.last.proposal
	switch h.change {
	case changeProposed:
		open = u.proposed()
	case changeAnswered:
		accepts := h.arguments[1] == 1
		u.require(open.id > 0 && h.arguments[0] == open.id, "change")
		if open.outcome = outcomeWithdrawn; accepts || h.seat != open.seat {
			u.require(slices.Contains(open.awaited, h.seat), "change")
			open.awaited = slices.DeleteFunc(slices.Clone(open.awaited), func(seat int32) bool { return seat == h.seat })
			if open.outcome = 0; !accepts {
				open.outcome = outcomeDeclined
			} else if len(open.awaited) == 0 {
				open.outcome = outcomeAgreed
			}
		}
	case changePaused, changeResumed, changeCredited, changeVacation, changeForcedMoves:
	default:
		if open.id != 0 {
			open.outcome = outcomeLapsed
		}
	}
	var closed proposal
	if open.outcome != 0 {
		open, closed = closed, open
		closed.awaited = nil
	}
	u.require(h.proposal.equals(open) && h.closed.equals(closed), "proposal")
	u.require(h.hasProposal == (open.id > 0) && h.hasClosed == (closed.id > 0), "proposal")
	u.require(h.over() || closed.outcome != outcomeAgreed || closed.toSeq != 0, "status")
}

// proposed lets the header await fewer than the other players: only the game knows who is out.
func (u *umpire) proposed() proposal {
	h := u.h
	p := proposal{id: h.seq, seat: h.seat, kind: int32(h.arguments[0]), toSeq: h.arguments[1]}
	u.require(slices.Contains(u.terms.allowedProposals, p.kind) && u.last.proposal.id == 0, "change")
	u.require(p.kind == proposalTakeBack && p.toSeq > 0 && p.toSeq < h.seq || p.kind != proposalTakeBack && p.toSeq == 0, "change")
	hasBots := false
	for i, s := range u.before {
		if number := int32(i + 1); number != h.seat && !s.resigned {
			if hasBots = hasBots || s.bot; !s.bot && slices.Contains(h.proposal.awaited, number) {
				p.awaited = append(p.awaited, number)
			}
		}
	}
	if p.kind != proposalTakeBack && h.closed.outcome == outcomeDeclined {
		u.require(hasBots, "proposal")
		p.outcome = outcomeDeclined
	} else if p.awaited == nil {
		p.outcome = outcomeAgreed
	}
	return p
}

// dueEnding gives the status, the reason and the rule with which the entry can end the match.
// The rule is empty if it is the game's own.
func (u *umpire) dueEnding() (status, reason int32, rule string) {
	h, claimed, isAgreed := u.h, u.h.result.reason, u.h.closed.outcome == outcomeAgreed
	switch {
	case h.change == changeRuled && h.ranks == nil:
		return u.last.status, endVoided, "GEN-19"
	case h.change == changeRuled:
		return u.last.status, endAwarded, "GEN-19"
	case isAgreed && h.closed.kind == proposalTie:
		return statusEnded, endAgreedTie, "GEN-28"
	case isAgreed && h.closed.kind == proposalCallOff:
		return statusAborted, endAgreedCallOff, "GEN-28"
	case h.plays() && claimed == endResignation:
		return statusEnded, claimed, "GEN-7"
	case h.plays() && claimed == endEntryLimit && h.seq >= u.terms.entryLimit:
		return statusEnded, claimed, "GEN-17"
	case h.plays() && strings.HasPrefix(h.result.rule, "GEN-"):
		return statusEnded, endRules, "GEN-22"
	case h.plays():
		return statusEnded, endRules, ""
	case h.change != changeAborted:
		return 0, 0, ""
	case h.actor == actorOperator:
		return statusAborted, endAborted, "GEN-18"
	case u.last.status == statusLobby:
		return statusAborted, endLobbyExpired, "GEN-14"
	case h.gameFault:
		return statusAborted, endGameFault, "GEN-23"
	case claimed == endRules && u.terms.engineVersion >= 2:
		return statusEnded, claimed, "GEN-22"
	case u.terms.clocked:
		return statusAborted, endAbandoned, "GEN-13"
	}
	return statusAborted, endAbandoned, "GEN-14"
}

func (u *umpire) checkResult() {
	h, r := u.h, u.h.result
	if u.require(h.hasResult == h.over(), "result"); !h.over() {
		return
	}
	status, reason, rule := u.dueEnding()
	u.require(h.status == status, "status")
	u.require(r.reason == reason && r.rule == cmp.Or(rule, r.rule), "result")
	u.require(h.change != changeRuled || len(h.noteDigest) > 0 && slices.Equal(h.ranks, r.ranks), "result")

	var played []seatResult
	hasBegun := u.last.status != statusLobby || h.change == changeStarted
	if h.change == changeRuled {
		played = u.last.result.seats
	} else if hasBegun && u.terms.engineVersion >= 2 {
		for i, s := range u.after {
			played = append(played, seatResult{int32(i + 1), holderKind(!s.hadPlayer), holderKind(s.bot), s.hadBot})
		}
	}
	u.require(slices.Equal(r.seats, played), "result")
	if reason == endVoided || status == statusAborted && reason != endAwarded {
		u.require(r.ranks == nil && r.winners == nil && !r.hasScores, "result")
	} else if u.require(len(r.ranks) == len(u.after), "result"); u.err == nil {
		u.checkRanks(r)
	}
}

func holderKind(isBot bool) int32 {
	if isBot {
		return holderBot
	}
	return holderPlayer
}

func (u *umpire) checkRanks(r result) {
	isRuling := r.reason == endAwarded
	stayed := int32(len(seatsWhere(u.after, func(s holder) bool { return isRuling || !s.resigned })))
	var first []int32
	for i, rank := range r.ranks {
		better := seatsWhere(r.ranks, func(other int32) bool { return other < rank })
		u.require(int(rank) == len(better)+1 || u.terms.hasJointForfeits && !isRuling, "result")
		hasStayed := isRuling || !u.after[i].resigned
		u.require(hasStayed == (rank <= stayed) && (!hasStayed || rank == 1 || r.reason != endResignation), "result")
		if rank == 1 && hasStayed {
			first = append(first, int32(i+1))
		}
	}
	mustWin := isRuling || r.reason == endResignation
	u.require(slices.Equal(r.winners, first) || r.winners == nil && !mustWin, "result")
	u.require(r.reason != endResignation || int(stayed) < len(u.after) && (stayed <= 1 || r.hasTeams), "result")
}

func seatsWhere[T any](seats []T, holds func(T) bool) (numbers []int32) {
	for i, s := range seats {
		if holds(s) {
			numbers = append(numbers, int32(i+1))
		}
	}
	return numbers
}
