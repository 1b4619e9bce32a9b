package check

import (
	"cmp"
	"slices"
)

func (t terms) freeTime() int64 { return cmp.Or(t.perDecision, t.perTurn) }

// away gives for how much longer the seat is on vacation.
func (c seatClock) away(time int64) int64 {
	if c.awayUntil == unset {
		return 0
	}
	return max(0, c.awayUntil-time)
}

func (u *umpire) oldClock(seat int32) seatClock {
	if u.last.clocks != nil {
		return u.last.clocks[seat-1]
	}
	return seatClock{bank: u.terms.bank, vacation: cmp.Or(u.terms.vacation, unset), awayUntil: unset}
}

func (u *umpire) wasAway(seat int32) int64 { return u.oldClock(seat).away(u.h.now - u.uncharged()) }

func (u *umpire) hasMoved(seat int32) bool {
	return u.h.change == changePlayed && u.h.actor == actorSeat && u.h.actorSeat == seat
}

func (u *umpire) runningSince(earlier decision) int64 {
	return earlier.start + u.uncharged() - u.wasAway(earlier.seat)
}

func (u *umpire) checkBanks() {
	h, t, expected := u.h, u.terms, 0
	if t.clocked && h.status != statusLobby && !h.over() {
		expected = len(u.after)
	}
	if u.require(len(h.clocks) == expected, "clocks"); u.err != nil {
		return
	}
	for i, clock := range h.clocks {
		seat := int32(i + 1)
		old := u.oldClock(seat)
		if h.actorSeat == seat {
			old.bank += h.timeGiven
		}
		banks, used, timeouts := []int64{old.bank}, []int64{0, old.used, old.turnUsed}, []int32{old.timeouts}
		if earlier, wasAwaited := u.last.decisionOf(seat); wasAwaited {
			if spent := h.now - u.runningSince(earlier); !h.awaits(earlier) {
				left := max(0, old.bank-max(0, spent-t.freeTime()))
				banks, used = append(banks, left, left+t.increment), append(used, min(spent, t.freeTime()))
			}
			if h.actor == actorClock && h.concerns(seat) {
				timeouts = append(timeouts, old.timeouts+1)
			}
		}
		if h.actor == actorSeat && h.actorSeat == seat && (h.plays() || t.engineVersion < 2) {
			timeouts = append(timeouts, 0)
		}
		isSame := clock.suspended == old.suspended && clock.used == old.used && clock.timedOut == old.timedOut &&
			(!clock.hasTurn || old.hasTurn && clock.turnTimedOut == old.turnTimedOut)
		u.require(clock.bank != unset && (isSame || h.plays() || h.takesBack()) && (t.perTurn != 0 || !clock.hasTurn), "clocks")
		if u.checkVacation(seat, clock); h.takesBack() {
			u.require(clock.bank >= 0 && clock.bank <= old.bank, "clocks")
			continue
		}
		u.require(slices.Contains(banks, clock.bank) || old.hasTurn && slices.Contains(banks, clock.bank-t.increment), "clocks")
		u.require(slices.Contains(timeouts, clock.timeouts) && slices.Contains(used, clock.used) && slices.Contains(used, clock.turnUsed), "clocks")
	}
}

func (u *umpire) checkVacation(seat int32, clock seatClock) {
	h, old, away := u.h, u.oldClock(seat), u.wasAway(seat)
	asks := h.change == changeVacation && h.seat == seat
	u.require(!asks || h.turnsOn != (old.away(h.now-u.givenBack()) > 0) && (old.vacation > 0 || !h.turnsOn), "change")
	if asks && h.turnsOn {
		away = old.vacation
	} else if asks || u.hasMoved(seat) {
		away = 0
	}
	switch {
	case h.takesBack():
	case away != 0:
		old.vacation, old.awayUntil = unset, h.now+away
	case old.awayUntil != unset:
		old.vacation, old.awayUntil = u.wasAway(seat), unset
	}
	u.require(clock.vacation == old.vacation && clock.awayUntil == old.awayUntil, "clocks")
}

func (u *umpire) checkDeadline(d decision) {
	h, free := u.h, u.terms.freeTime()
	if h.clocks == nil {
		u.require(d.start == unset && !d.timedOut && d.deadline == unset, "awaited")
		return
	}
	away := h.clocks[d.seat-1].away(h.now)
	start := d.start - away
	due := start + free + h.clocks[d.seat-1].bank
	if u.require(d.start != unset, "awaited"); h.takesBack() {
		u.require(start >= h.now-free && start <= h.now, "awaited")
	} else {
		earlier, wasAwaited := u.last.decisionOf(d.seat)
		u.require(slices.Contains(u.starts(d), start), "awaited")
		u.require(d.timedOut == earlier.timedOut || !wasAwaited || h.plays() || h.actorSeat == d.seat, "awaited")
		if away > 0 {
			due = max(due, h.now)
		}
	}
	deadline := unset
	if h.status == statusRunning && !u.after[d.seat-1].bot {
		deadline = due + away
	}
	u.require(d.deadline == deadline, "awaited")
}

// starts gives the times from which a decision's clock may count.
func (u *umpire) starts(d decision) (starts []int64) {
	h, old, isPerTurn := u.h, u.oldClock(d.seat), u.terms.perTurn > 0
	if d.id == h.seq || h.change == changeReclaimed && h.seat == d.seat || isPerTurn && u.hasMoved(d.seat) {
		starts = append(starts, h.now)
	}
	if earlier, wasAwaited := u.last.decisionOf(d.seat); wasAwaited {
		if starts = append(starts, u.runningSince(earlier)); d.id == h.seq && isPerTurn {
			starts = append(starts, max(u.runningSince(earlier), h.now-u.terms.freeTime()))
		}
	}
	if old.suspended {
		starts = append(starts, h.now-old.used)
	}
	if old.hasTurn {
		starts = append(starts, h.now-old.turnUsed)
	}
	return starts
}
