package check

import (
	"bytes"
	"regexp"
	"slices"
)

// A SeatVerdict is what a record proves about one seat. verdict.proto defines its members.
type SeatVerdict struct {
	Seat               int32  `json:"seat"`
	Name               string `json:"name,omitempty"`
	PublicKey          []byte `json:"public_key,omitempty"`
	EnrolledSeq        int64  `json:"enrolled_seq,omitempty"`
	SignedEntries      int64  `json:"signed_entries,omitempty"`
	VouchedSeq         int64  `json:"vouched_seq,omitempty"`
	EntriesByLaterKeys int64  `json:"entries_by_later_keys,omitempty"`
	DiceByOwnLink      int64  `json:"dice_by_own_link,omitempty"`
	DiceByOtherLink    int64  `json:"dice_by_other_link,omitempty"`
	DiceWithoutLink    int64  `json:"dice_without_link,omitempty"`
	DiceAtStart        int64  `json:"dice_at_start,omitempty"`
	// Interventions gives the entries of each kind that happened to it without its player.
	Interventions notes `json:"interventions,omitempty"`
	Bot           bool  `json:"bot,omitempty"`
}

// notes holds entries, by the kind of finding that will list them.
type notes map[string][]int64

func (n *notes) add(kind string, seq int64) {
	if *n == nil {
		*n = notes{}
	}
	(*n)[kind] = append((*n)[kind], seq)
}

// An account is of one seat, since it was last taken.
type account struct {
	SeatVerdict
	notes, signedBy                         notes // signedBy is by key
	key                                     []byte
	taken, contributed                      bool
	lastMove, joiningReceipt, actingReceipt int64
}

// A ledger notes what the entries of a valid record did to each seat, and to the match.
type ledger struct {
	kept     []int64 // the entries for which the reader has a receipt
	terms    terms
	seats    []*account
	notes    notes
	start    header
	endings  []header // the entry that ended the match, and then each ruling
	downtime int64
	closed   bool
}

var guestID = regexp.MustCompile(`(?s)\Aguest:(.+)#[0-9a-f]{8}\z`)

func tally(entries []entry, kept []int64) *ledger {
	l := &ledger{kept: kept}
	for _, e := range entries {
		h := e.header
		if h.status == statusLobby {
			l.noteLobby(h, e.player)
		} else {
			l.notePlay(h)
			l.noteDiscards(e)
		}
		l.noteMatch(h)
		l.noteSignature(e)
		l.noteDraws(e)
		if h.actor == actorSeat && slices.Contains(kept, h.seq) && !h.over() {
			if s := l.seats[h.actorSeat-1]; h.change == changeJoined || h.change == changeEnrolled {
				s.joiningReceipt = h.seq
			} else if s.taken {
				s.actingReceipt = h.seq
			}
		}
	}
	return l
}

func (l *ledger) isChained() bool { return l.closed && l.start.seq > 0 }

func (l *ledger) noteLobby(h header, player string) {
	switch {
	case h.change == changeCreated:
		l.terms = h.created
		for i := range h.created.seats {
			l.seats = append(l.seats, &account{SeatVerdict: SeatVerdict{Seat: i + 1}})
		}
	case changesSeat(h):
		s, isOwn := l.seats[h.seat-1], h.actor == actorSeat
		if s.taken && !isOwn {
			l.notes.add("lobby_removal", h.seq)
		}
		if s.joiningReceipt != 0 && !(isOwn && s.key != nil) {
			l.notes.add("evicted", h.seq)
		}
		*s = account{SeatVerdict: SeatVerdict{Seat: h.seat, Bot: h.change == changeBotSeated}}
		if h.change == changeJoined {
			s.Name, s.taken, s.contributed = guestID.ReplaceAllString(player, "$1"), true, len(h.entropy) > 0
		}
	case h.change == changeSeatsClosed:
		l.closed = true
	case h.change == changeReopened:
		l.closed = false
		for _, s := range l.seats {
			s.SeatVerdict, s.key, s.signedBy = SeatVerdict{Seat: s.Seat, Bot: s.Bot, Name: s.Name}, nil, nil
		}
	}
	if h.enrolment != nil {
		s := l.seats[h.seat-1]
		s.key, s.PublicKey, s.EnrolledSeq = h.enrolment.key, h.enrolment.key, h.seq
	}
}

func (l *ledger) notePlay(h header) {
	switch h.change {
	case changeStarted:
		l.start, l.seats = h, slices.DeleteFunc(l.seats, func(s *account) bool { return slices.Contains(h.otherSeats, s.Seat) })
		for i, s := range l.seats {
			s.Seat = int32(i + 1)
		}
	case changePlayed:
		l.seats[h.actorSeat-1].lastMove = h.seq
	case changeVacation:
		if h.turnsOn {
			l.seats[h.actorSeat-1].notes.add("vacation", h.seq)
		}
	case changeRekeyed:
		l.seats[h.actorSeat-1].key = h.newKey
	}
	if h.actor == actorSeat && (h.change == changeResigned || h.resigns || h.bot != 0) {
		l.seats[h.actorSeat-1].notes.add("gave_up", h.seq)
	}
	kind, numbers := interventionIn(h)
	for _, number := range numbers {
		if s := l.seats[number-1]; !s.Bot {
			s.Interventions.add(kind, h.seq)
		}
	}
}

// interventionIn says what an entry does without a player, and to which seats.
func interventionIn(h header) (kind string, seats []int32) {
	actor := []int32{h.actorSeat}
	switch {
	case h.change == changeAborted:
		return "withheld", h.otherSeats
	case h.actor == actorSeat:
	case h.change == changePlayed && h.actor == actorClock:
		return "timeout", actor
	case h.change == changePlayed && h.actor == actorBot:
		return "bot_move", actor
	case (h.change == changeResigned || h.change == changeBotSeated) && h.actor == actorClock:
		return "forfeit", append(actor, h.otherSeats...)
	case h.change == changeLeft || h.change == changeBotSeated:
		return "removal", actor
	case h.actor == actorForced:
		return "forced_move", actor
	case h.change == changeTimeGiven:
		return "time_given", actor
	case h.change == changeReclaimed:
		return "return", actor
	case h.change == changeRekeyed:
		return "new_key", actor
	}
	return "", nil
}

func (l *ledger) noteDiscards(e entry) {
	h := e.header
	stepsIn := e.spends || h.change == changeResigned || h.change == changeLeft || h.change == changeBotSeated || h.change == changeRekeyed
	for _, number := range e.due {
		if (h.actor == actorClock || h.actor == actorOperator) && (h.change == changeAborted || stepsIn && h.concerns(number)) {
			l.seats[number-1].notes.add("discardable", h.seq)
		}
	}
}

func (l *ledger) noteMatch(h header) {
	switch {
	case h.over():
		l.endings = append(l.endings, h)
	case h.change == changePaused && h.pause.afterRestore:
		l.notes.add("restored", h.seq)
	case h.change == changePaused:
		l.notes.add("paused", h.seq)
	case h.change == changeCredited:
		l.notes.add("outage", h.seq)
		l.downtime += h.downtime
	case h.change == changeReopened:
		l.notes.add("reopened", h.seq)
	case h.takesBack():
		l.notes.add("take_back", h.seq)
	}
}

func (l *ledger) noteSignature(e entry) {
	h, signed := e.header, e.body.signed
	if signed == nil || l.seats[h.actorSeat-1].key == nil { // A seat that leaves the lobby takes its key along.
		return
	}
	s := l.seats[h.actorSeat-1]
	if s.signedBy.add(string(s.key), h.seq); bytes.Equal(s.key, s.PublicKey) {
		s.SignedEntries, s.VouchedSeq = s.SignedEntries+1, signed.seq
	} else {
		s.EntriesByLaterKeys++
	}
	if len(h.link) > 0 && slices.ContainsFunc(l.seats, func(other *account) bool { return other != s && other.lastMove > signed.seq }) {
		s.notes.add("held", h.seq)
	}
}

func (l *ledger) noteDraws(e entry) {
	h, shuffles := e.header, false
	hasLink, isStart := len(h.link) > 0, h.change == changeStarted && l.closed
	for _, d := range e.body.draws {
		switch {
		case d.scripted:
		case d.seat < 1 || int(d.seat) > len(l.seats):
			shuffles = true
		case hasLink && d.seat == h.actorSeat:
			l.seats[d.seat-1].DiceByOwnLink++
		case hasLink:
			l.seats[d.seat-1].DiceByOtherLink++
		case isStart:
			l.seats[d.seat-1].DiceAtStart++
		default:
			l.seats[d.seat-1].DiceWithoutLink++
		}
	}
	switch {
	case shuffles && isStart:
		l.notes.add("shuffle_start", h.seq)
	case !shuffles || !l.closed || h.actorSeat == 0:
	case hasLink:
		l.seats[h.actorSeat-1].notes.add("shuffle_own", h.seq)
	default:
		l.seats[h.actorSeat-1].notes.add("shuffle_open", h.seq)
	}
}
