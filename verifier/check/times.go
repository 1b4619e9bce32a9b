package check

import (
	"cmp"
	"math"
	"slices"
)

const defaultStartTimeout = 120_000

// checkTimes checks deadlines, banks and credits. Where only the game knows which of several
// values is due, such as whether two decisions share a clock, any of them passes.
func (u *umpire) checkTimes() {
	h := u.h
	u.require(h.hasTime && h.time.Nanosecond()%1_000_000 == 0, "time")
	if h.change == changeCredited {
		since := u.creditFrom()
		if u.last.status == statusLobby {
			since = u.last.due - u.wait
		}
		u.require(h.downtime > 0 && h.downtime <= h.now-since, "change")
	} else if h.actor == actorClock && h.change != changeStarted {
		u.checkOverdue()
	}
	u.require(h.actor != actorBot || h.now >= u.botsWaitUntil(), "time")
	u.require(!h.gameFault || h.actor == actorClock && u.last.status == statusRunning && u.terms.engineVersion >= 2, "change")
	if u.checkBanks(); u.err != nil {
		return
	}
	for _, d := range h.awaited {
		u.checkDeadline(d)
		u.checkIdleDeadline(d)
	}
	u.checkIdle()
	u.checkAwaitedReturn()
	u.require(h.due == u.dueTime(), "due time")
	u.reopened = u.reopened || h.change == changeReopened
}

func (u *umpire) isIdle() bool { return u.terms.engineVersion >= 3 && !u.terms.clocked }

func (u *umpire) givenBack() int64 {
	if u.last.status == statusPaused {
		return u.h.now - u.last.now
	}
	return u.h.downtime
}

func (u *umpire) botsWaitUntil() int64 {
	if u.last.returnBy > u.last.now {
		return u.last.returnBy
	}
	return 0
}

func (u *umpire) uncharged() int64 {
	if u.botsWaitUntil() != 0 {
		return u.h.now - u.last.now
	}
	return u.givenBack()
}

func (u *umpire) creditFrom() int64 {
	if u.last.creditFrom == unset {
		return u.last.now
	}
	return u.last.creditFrom
}

func awaitsBot(h header, seats []holder) bool {
	return h.status == statusRunning && slices.ContainsFunc(h.awaited, func(d decision) bool { return seats[d.seat-1].bot })
}

func (u *umpire) checkOverdue() {
	h, last := u.h, u.last
	due, isOfASeat := last.due, kinds[h.change].ofASeat
	if hasDeadlines := u.terms.clocked || u.isIdle(); isOfASeat || hasDeadlines && last.status == statusRunning && !h.gameFault {
		first, deadlines := int64(math.MaxInt64), map[int32]int64{}
		for _, d := range last.awaited {
			if deadline := max(d.deadline, d.idleDeadline); deadline != unset && !d.forced && !u.before[d.seat-1].resigned {
				first, deadlines[d.seat] = min(first, deadline), deadline
			}
		}
		for _, seat := range append([]int32{h.actorSeat}, h.otherSeats...) {
			if deadline, isAwaited := deadlines[seat]; isOfASeat && (!isAwaited || deadline != first) {
				due = unset
			}
		}
		if due != unset {
			due = first
		}
	} else if awaitsBot(last, u.before) && !h.gameFault {
		due = unset
	}
	if due == unset || h.now < due {
		u.err = cmp.Or(u.err, problem("the clock acted before the deadline"))
	}
	switch h.change {
	case changeAborted:
		u.require(h.otherSeats == nil || u.reopened || u.terms.engineVersion < 3, "change")
	case changeResigned, changeBotSeated:
		u.require((h.change == changeBotSeated) == (u.terms.substitute != 0), "change")
		for _, d := range last.awaited {
			if u.terms.clocked && h.concerns(d.seat) {
				inARow := last.clocks[d.seat-1].timeouts
				if !d.timedOut {
					inARow++
				}
				u.require(inARow >= u.terms.maxTimeouts, "change")
			}
		}
	}
}

// timesLeft gives what may remain for a decision that an interruption has put off.
func (u *umpire) timesLeft(seat int32) (left []int64) {
	for _, each := range u.last.interrupted {
		if each.seat == seat {
			left = append(left, each.left)
		}
	}
	if earlier, wasAwaited := u.last.decisionOf(seat); wasAwaited && earlier.idleDeadline != unset {
		left = append(left, max(0, earlier.idleDeadline+u.givenBack()-u.h.now))
	}
	return left
}

func (u *umpire) checkIdleDeadline(d decision) {
	switch earlier, wasAwaited := u.last.decisionOf(d.seat); {
	case !u.isIdle() || u.after[d.seat-1].bot:
		u.require(d.idleDeadline == unset, "awaited")
	case (d.id != u.h.seq || u.h.actor == actorForced && u.h.actorSeat == d.seat) && wasAwaited && earlier.idleDeadline != unset:
		u.require(d.idleDeadline == earlier.idleDeadline+u.givenBack(), "awaited")
	default:
		u.require(slices.Contains(append(u.timesLeft(d.seat), u.terms.idleTimeout), d.idleDeadline-u.h.now), "awaited")
	}
}

func (u *umpire) checkIdle() {
	h := u.h
	if h.over() {
		u.require(h.unmoved == nil && h.interrupted == nil && h.creditFrom == unset, "idle")
		return
	}
	unmoved := slices.DeleteFunc(slices.Clone(u.last.unmoved), func(seat int32) bool {
		return h.change == changePlayed && h.actor == actorSeat && h.actorSeat == seat
	})
	if h.change == changeStarted && u.isIdle() {
		unmoved = seatsWhere(u.after, func(s holder) bool { return !s.bot })
	}
	u.require(slices.Equal(h.unmoved, unmoved), "idle")
	mayOwe := u.isIdle() && u.last.status > statusLobby && h.change != changeCredited
	runsOn := slices.ContainsFunc(h.awaited, func(d decision) bool {
		earlier, wasAwaited := u.last.decisionOf(d.seat)
		return d.id != h.seq && d.idleDeadline != unset && wasAwaited && earlier.idleDeadline != unset
	})
	u.require(h.creditFrom == unset && !(mayOwe && runsOn) || mayOwe && h.creditFrom == u.creditFrom(), "idle")
	for _, each := range h.interrupted {
		u.require(slices.Contains(u.timesLeft(each.seat), each.left), "idle")
	}
}

func (u *umpire) checkAwaitedReturn() {
	h := u.h
	if !h.awaitsReturn {
		return
	}
	deadline := h.now + u.terms.idleTimeout
	if h.returner == u.last.returner {
		if deadline = u.last.returnBy; u.botsWaitUntil() != 0 {
			deadline += u.givenBack()
		}
	}
	away := seatsWhere(u.after, func(s holder) bool { return s.timedOut })
	u.require(slices.Contains(away, h.returner) && u.terms.engineVersion >= 3 && h.returnBy == deadline && !h.over(), "awaited return")
}

func (u *umpire) dueTime() int64 {
	h, carried := u.h, u.last.due+u.h.downtime
	isAside := h.change == changeProposed || h.change == changeAnswered || h.change == changeReclaimed || h.change == changeRekeyed
	switch {
	case h.change == changeCreated || h.change == changeReopened:
		u.wait = u.terms.lobbyTimeout
		return h.now + u.wait
	case h.change == changeSeatsClosed && u.terms.engineVersion >= 3:
		u.wait = cmp.Or(max(0, u.terms.startTimeout), defaultStartTimeout)
		return h.now + u.wait
	case h.status == statusLobby:
		return carried
	case h.status != statusRunning:
		return unset
	case slices.ContainsFunc(h.awaited, func(d decision) bool { return d.forced }):
		return h.now
	case awaitsBot(h, u.after):
		return max(h.now, h.returnBy)
	case (u.terms.clocked || u.isIdle()) && h.awaited == nil:
		return 0
	case u.terms.clocked || u.isIdle():
		first := int64(math.MaxInt64)
		for _, d := range h.awaited {
			first = min(first, max(d.deadline, d.idleDeadline))
		}
		return first
	case h.change == changeCredited || isAside && !awaitsBot(u.last, u.before):
		return carried
	}
	return h.now + u.terms.idleTimeout
}
