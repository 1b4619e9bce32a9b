package check

import (
	"bytes"
	"slices"
)

const maxLinks = 1_000_000

// A seat is what the entries so far say of one seat's key and hash chain.
type seat struct {
	key        []byte // nil if it has none
	commitment []byte
	linksLeft  int32
	links      []link
	unshown    int      // links spent since the latest that was shown
	due        [][]byte // each seat's latest link when this one's fell due, or nil
	needsKey   bool
	lastOwn    int64 // its last own or rekeyed entry
}

// A table follows all the seats of a match.
type table struct {
	seats              []seat
	enrolled           bool  // whether any seat has ever had a key
	closedAt           int64 // the seats_closed entry, or 0
	started            bool
	hasMarks, reopened bool
	replaced           [][]byte // keys that cannot return
	awaitedSince       int64    // the entry since which the same decisions are open
}

// seat gives nil if the match has no such seat.
func (t *table) seat(number int32) *seat {
	if number < 1 || int(number) > len(t.seats) {
		return nil
	}
	return &t.seats[number-1]
}

func (t *table) hasKeys() bool {
	return slices.ContainsFunc(t.seats, func(s seat) bool { return s.key != nil })
}

func (t *table) owing() []int32 {
	return seatsWhere(t.seats, func(s seat) bool { return t.closedAt > 0 && !t.started && s.key != nil && len(s.links) == 0 })
}

// followSeats checks what the next entry does with keys and links, and moves the table on.
func (c *chain) followSeats(e *entry) error {
	t, h := &c.table, e.header
	if h.seq == 1 {
		t.seats, t.awaitedSince = make([]seat, h.created.seats), 1
		t.hasMarks, t.enrolled = h.created.engineVersion >= 3, h.created.signedPlay
		return nil
	}
	t.enrolled = t.enrolled || h.enrolment != nil
	if err := c.checkStage(h); err != nil {
		return err
	}
	if h.change == changeStarted {
		t.start(h.otherSeats)
	}
	if err := t.checkActor(h); err != nil {
		return err
	}
	e.due, e.spends = seatsWhere(t.seats, func(s seat) bool { return s.due != nil }), c.spender(h) != nil
	var own *seat
	if h.actor == actorSeat {
		own = t.seat(h.actorSeat)
	}
	if !c.sealed {
		if err := c.checkSignature(*e, own); err != nil {
			return err
		}
	}
	if err := c.takeLink(*e, own); err != nil {
		return err
	}
	if err := t.changeKeys(h, c.terms().signedPlay); err != nil {
		return err
	}
	if own != nil {
		own.lastOwn = h.seq
	}
	if h.change == changeSeatsClosed {
		t.closedAt = h.seq
	}
	if !slices.EqualFunc(h.awaited, c.last().header.awaited, decision.isSame) {
		t.awaitedSince = h.seq
	}
	if t.closedAt > 0 && e.body.drawsFromSeed() {
		e.links = c.linksInDraws(*e)
	}
	c.noteDueLinks(h)
	return nil
}

// checkStage checks the way out of the lobby, and that there is no way back.
func (c *chain) checkStage(h header) error {
	t, wasInLobby, inLobby := &c.table, c.last().header.status == statusLobby, h.status == statusLobby
	isCalledOff := h.change == changeAborted && h.status == statusAborted
	missing := seatsWhere(t.seats, func(s seat) bool { return s.needsKey })
	switch {
	case h.change == changeReopened && (t.owing() == nil || !t.hasMarks || t.reopened):
		return problem("a lobby reopens only once, while its start waits for first links")
	case wasInLobby && missing != nil && (h.change == changeSeatsClosed || !inLobby && h.status != statusAborted):
		return problem("the match cannot start until seats {seats} have enrolled a key", missing)
	case (h.change == changeAborted || h.change == changeReopened) && !slices.Equal(h.otherSeats, t.owing()):
		return problem("it says that seats {seats} withheld their links, and those that owed one are {expected}", h.otherSeats, t.owing())
	case !wasInLobby && (inLobby || h.change == changeStarted), inLobby && h.change == changeStarted:
		return problem("a match leaves its lobby once, and never returns to it")
	case h.change == changeSeatsClosed && (t.closedAt > 0 || !inLobby || !t.hasKeys()):
		return problem("the seats are closed once, in a lobby with a key")
	case !wasInLobby || isCalledOff && (t.closedAt == 0 || t.owing() != nil):
		return nil
	case t.closedAt == 0 && !inLobby && t.hasKeys():
		return problem("the match leaves its lobby without the seats' first links, so its opening could have been picked")
	case t.closedAt == 0:
		return nil
	case t.owing() == nil:
		if h.change != changeStarted || !slices.Equal(h.otherSeats, c.entries[t.closedAt-1].header.otherSeats) {
			return problem("every first link is out, so the match must start with the seats that were closed")
		}
	case !inLobby || h.change != changeCredited && h.change != changeReopened && (h.change != changeRevealed || !slices.Contains(t.owing(), h.actorSeat)):
		return problem("the seats were final from entry {seq}, and only their first links may follow", t.closedAt)
	}
	return nil
}

func (t *table) start(dropped []int32) {
	var kept []seat
	for i, s := range t.seats {
		if !slices.Contains(dropped, int32(i+1)) {
			kept = append(kept, s)
		}
	}
	t.seats, t.started = kept, true
}

func (t *table) checkActor(h header) error {
	kind := kinds[h.change]
	switch {
	case !t.enrolled || !kind.ofASeat:
		return nil
	case t.seat(h.actorSeat) == nil:
		return problem("the match has no seat {seat}", h.actorSeat)
	case !slices.Contains(kind.actors, h.actor):
		return problem("it acts for seat {seat}, and has an actor that may not", h.actorSeat)
	case h.change != changePlayed && h.seat != h.actorSeat:
		return problem("it changes seat {seat}, and its actor is seat {actor}", h.seat, h.actorSeat)
	case h.change == changeResigned && h.actor != actorClock && len(h.otherSeats) > 0:
		return problem("seat {seat} resigns for other seats too", h.actorSeat)
	}
	return nil
}

func (t *table) changeKeys(h header, needsKeys bool) error {
	s, inLobby := t.seat(h.actorSeat), h.status == statusLobby
	if changesSeat(h) && inLobby {
		if t.enrolled && h.seat != h.actorSeat {
			return problem("it changes seat {seat}, and its actor is seat {actor}", h.seat, h.actorSeat)
		}
		*t.seat(h.seat) = seat{needsKey: needsKeys && h.change == changeJoined}
	}
	if h.change == changeReopened {
		t.closedAt, t.reopened = 0, true
		for i, old := range t.seats {
			t.seats[i] = seat{needsKey: old.key != nil}
		}
	}
	switch given := h.enrolment; {
	case h.change == changeRekeyed:
		if s == nil || !t.started || s.key == nil {
			return problem("seat {seat} has no key to replace, or the match has not started", h.actorSeat)
		}
		if s.linksLeft, s.lastOwn, s.due = 0, h.seq, nil; t.hasMarks {
			t.replaced = append(t.replaced, s.key)
		}
		return t.setKey(s, h.newKey)
	case given == nil:
		return nil
	case !inLobby || s.key != nil:
		return problem("it enrols a key for seat {seat}, which already has one or has started to play", h.actorSeat)
	case given.links < 1 || given.links > maxLinks || len(given.commitment) != 32:
		return problem("it enrols no proper hash chain for seat {seat}", h.actorSeat)
	case t.hasMarks && given.protocol != 3 || !t.hasMarks && given.protocol != 0:
		return problem("its key is for another version of signed play than the match has")
	default:
		s.commitment, s.linksLeft = given.commitment, given.links
		return t.setKey(s, given.key)
	}
}

func (t *table) setKey(s *seat, key []byte) error {
	if !isSound(key) {
		return problem("its key is not a sound Ed25519 key")
	}
	if others := seatsWhere(t.seats, func(other seat) bool { return bytes.Equal(other.key, key) }); others != nil {
		return problem("its key is already that of seat {seat}", others[0])
	}
	if slices.ContainsFunc(t.replaced, func(old []byte) bool { return bytes.Equal(old, key) }) {
		return problem("its key was replaced, and cannot return")
	}
	s.key, s.needsKey = key, false
	return nil
}
