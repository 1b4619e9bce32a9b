package check

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"

	"google.golang.org/protobuf/encoding/protowire"
)

const maxLinks = 1_000_000

// A seat is what the entries so far say of one seat's key and hash chain.
type seat struct {
	key        []byte // nil if it has none
	commitment []byte
	linksLeft  int32
	links      []link
	lastOwn    int64 // its last own or rekeyed entry
	rekeyed    bool
	verdict    SeatVerdict
}

type link struct {
	seq   int64
	value []byte
}

// linkAt gives the seat's latest link as of an entry, or nil.
func (s *seat) linkAt(seq int64) []byte {
	if n := sort.Search(len(s.links), func(i int) bool { return s.links[i].seq > seq }); n > 0 {
		return s.links[n-1].value
	}
	return nil
}

func nextLinkHashesTo(matchID string, key, link []byte) []byte {
	return framedDigest([]byte("turnlog link v1"), []byte(matchID), key, link)
}

// A table follows all the seats of a match.
type table struct {
	seats        []seat
	enrolled     bool  // whether any seat has ever had a key
	closedAt     int64 // the seats_closed entry, or 0
	started      bool
	awaitedSince int64 // the entry since which the same decisions are open
}

// actors gives the kinds of actor that may cause each kind of entry, once a key is enrolled.
var actors = map[protowire.Number][]int32{
	changeJoined:    {actorSeat},
	changeEnrolled:  {actorSeat},
	changeRevealed:  {actorSeat},
	changeProposed:  {actorSeat},
	changeAnswered:  {actorSeat},
	changePlayed:    {actorSeat, actorClock, actorBot},
	changeResigned:  {actorSeat, actorClock},
	changeLeft:      {actorSeat, actorOperator},
	changeReclaimed: {actorSeat, actorOperator},
	changeBotSeated: {actorClock, actorOperator},
	changeRekeyed:   {actorOperator},
}

// seat gives nil if the match has no such seat.
func (t *table) seat(number int32) *seat {
	if number < 1 || int(number) > len(t.seats) {
		return nil
	}
	return &t.seats[number-1]
}

func (t *table) seatsWhere(holds func(seat) bool) (numbers []int32) {
	for i, s := range t.seats {
		if holds(s) {
			numbers = append(numbers, int32(i+1))
		}
	}
	return numbers
}

func (t *table) hasKeys() bool {
	return slices.ContainsFunc(t.seats, func(s seat) bool { return s.key != nil })
}

func (t *table) owing() []int32 {
	return t.seatsWhere(func(s seat) bool { return t.closedAt > 0 && !t.started && s.key != nil && len(s.links) == 0 })
}

// followSeats checks what the next entry does with keys and links, and moves the table on.
func (c *chain) followSeats(e *entry) error {
	t, h := &c.table, e.header
	if h.seq == 1 {
		t.seats, t.awaitedSince = make([]seat, h.created.seats), 1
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
	if err := t.changeKeys(h); err != nil {
		return err
	}
	if own != nil {
		own.lastOwn = h.seq
	}
	if h.change == changeSeatsClosed {
		t.closedAt = h.seq
	}
	if !slices.Equal(h.awaited, c.last().header.awaited) {
		t.awaitedSince = h.seq
	}
	if t.closedAt > 0 && e.body.drawsFromSeed() {
		e.links = c.linksInDraws(*e)
	}
	t.tally(*e, own)
	return nil
}

// checkStage checks the way out of the lobby, and that there is no way back.
func (c *chain) checkStage(h header) error {
	t, wasInLobby, inLobby := &c.table, c.last().header.status == statusLobby, h.status == statusLobby
	isCalledOff := h.change == changeAborted && h.status == statusAborted
	switch {
	case h.change == changeAborted && !slices.Equal(h.otherSeats, t.owing()):
		return fmt.Errorf("it says that seats %v withheld their links, and those that owed one are %v", h.otherSeats, t.owing())
	case !wasInLobby && (inLobby || h.change == changeStarted), inLobby && h.change == changeStarted:
		return errors.New("a match leaves its lobby once, and never returns to it")
	case h.change == changeSeatsClosed && (t.closedAt > 0 || !inLobby || !t.hasKeys()):
		return errors.New("the seats are closed once, in a lobby with a key")
	case !wasInLobby || isCalledOff && (t.closedAt == 0 || t.owing() != nil):
		return nil
	case t.closedAt == 0 && !inLobby && t.hasKeys():
		return errors.New("the match leaves its lobby without the seats' first links, so its opening could have been picked")
	case t.closedAt == 0:
		return nil
	case t.owing() == nil:
		if h.change != changeStarted || !slices.Equal(h.otherSeats, c.entries[t.closedAt-1].header.otherSeats) {
			return errors.New("every first link is out, so the match must start with the seats that were closed")
		}
	case !inLobby || h.change != changeCredited && (h.change != changeRevealed || !slices.Contains(t.owing(), h.actorSeat)):
		return fmt.Errorf("the seats were final from entry %d, and only their first links may follow", t.closedAt)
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
	allowed, isAboutASeat := actors[h.change]
	switch {
	case !t.enrolled || !isAboutASeat:
		return nil
	case t.seat(h.actorSeat) == nil:
		return fmt.Errorf("the match has no seat %d", h.actorSeat)
	case !slices.Contains(allowed, h.actor):
		return fmt.Errorf("it acts for seat %d, and has an actor that may not", h.actorSeat)
	case h.change != changePlayed && h.seat != h.actorSeat:
		return fmt.Errorf("it changes seat %d, and its actor is seat %d", h.seat, h.actorSeat)
	case h.change == changeResigned && h.actor != actorClock && len(h.otherSeats) > 0:
		return fmt.Errorf("seat %d resigns for other seats too", h.actorSeat)
	}
	return nil
}

func (c *chain) takeLink(e entry, own *seat) error {
	h, hasLink := e.header, len(e.header.link) > 0
	isChained := own != nil && own.linksLeft > 0
	// A sealed record does not show whether a move drew.
	draws := h.change == changePlayed && (e.body.drawsFromSeed() || c.sealed && hasLink)
	isDue := isChained && c.table.started && draws || h.change == changeRevealed
	switch {
	case h.change == changeRevealed && (!isChained || c.table.closedAt == 0 || c.table.started):
		return fmt.Errorf("seat %d owes no first link", h.actorSeat)
	case isDue && !hasLink:
		return fmt.Errorf("it lacks seat %d's next link, so the server could foresee its dice", h.actorSeat)
	case hasLink && !isDue:
		return errors.New("it uses up a link, and is not a seat's own move that draws")
	case !hasLink:
		return nil
	}
	before := own.linkAt(h.seq)
	if before == nil {
		before = own.commitment
	}
	if len(h.link) != 32 || !bytes.Equal(nextLinkHashesTo(c.matchID, own.key, h.link), before) {
		return fmt.Errorf("its link is not the next one of seat %d's chain", h.actorSeat)
	}
	own.links, own.linksLeft = append(own.links, link{h.seq, h.link}), own.linksLeft-1
	return nil
}

func (t *table) changeKeys(h header) error {
	s, inLobby := t.seat(h.actorSeat), h.status == statusLobby
	if changesSeat(h) && inLobby {
		if t.enrolled && h.seat != h.actorSeat {
			return fmt.Errorf("it changes seat %d, and its actor is seat %d", h.seat, h.actorSeat)
		}
		*t.seat(h.seat) = seat{verdict: SeatVerdict{Bot: h.change == changeBotSeated}}
	}
	switch given := h.enrolment; {
	case h.change == changeRekeyed:
		if s == nil || !t.started || s.key == nil {
			return fmt.Errorf("seat %d has no key to replace, or the match has not started", h.actorSeat)
		}
		s.linksLeft, s.lastOwn, s.rekeyed = 0, h.seq, true
		return t.setKey(s, h.newKey)
	case given == nil:
		return nil
	case !inLobby || s.key != nil:
		return fmt.Errorf("it enrols a key for seat %d, which already has one or has started to play", h.actorSeat)
	case given.links < 1 || given.links > maxLinks || len(given.commitment) != 32:
		return fmt.Errorf("it enrols no proper hash chain for seat %d", h.actorSeat)
	default:
		s.commitment, s.linksLeft, s.verdict = given.commitment, given.links, SeatVerdict{PublicKey: given.key, EnrolledSeq: h.seq}
		return t.setKey(s, given.key)
	}
}

func (t *table) setKey(s *seat, key []byte) error {
	if !isSound(key) {
		return errors.New("its key is not a sound Ed25519 key")
	}
	if others := t.seatsWhere(func(other seat) bool { return bytes.Equal(other.key, key) }); others != nil {
		return fmt.Errorf("its key is already that of seat %d", others[0])
	}
	s.key = key
	return nil
}

// linksInDraws gives the link of each seat that goes into an entry's draws.
func (c *chain) linksInDraws(e entry) [][]byte {
	h, asOf := e.header, e.header.seq
	if len(h.link) > 0 {
		var isAwaited bool
		if asOf, isAwaited = c.last().header.decisionOf(h.actorSeat); !isAwaited {
			asOf = e.body.signed.seq
		}
	}
	links := make([][]byte, len(c.table.seats))
	for i := range links {
		links[i] = c.table.seats[i].linkAt(asOf)
	}
	if len(h.link) > 0 {
		links[h.actorSeat-1] = h.link
	}
	return links
}
