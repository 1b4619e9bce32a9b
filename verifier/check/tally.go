package check

// A SeatVerdict is what a record proves about one seat. verdict.proto defines its members.
type SeatVerdict struct {
	Seat               int32  `json:"seat"`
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
	Interventions map[string][]int64 `json:"interventions,omitempty"`
	Bot           bool               `json:"bot,omitempty"`
}

// tally counts an entry that has passed. own is nil unless it is a seat's own entry.
func (t *table) tally(e entry, own *seat) {
	h := e.header
	switch {
	case e.body.signed == nil || own.key == nil: // A seat that leaves the lobby takes its key along.
	case own.rekeyed:
		own.verdict.EntriesByLaterKeys++
	default:
		own.verdict.SignedEntries++
		own.verdict.VouchedSeq = e.body.signed.seq
	}
	for _, d := range e.body.draws {
		switch s := t.seat(d.seat); {
		case s == nil || d.scripted:
		case len(h.link) > 0 && s == own:
			s.verdict.DiceByOwnLink++
		case len(h.link) > 0:
			s.verdict.DiceByOtherLink++
		case h.change == changeStarted && t.closedAt > 0:
			s.verdict.DiceAtStart++
		default:
			s.verdict.DiceWithoutLink++
		}
	}
	kind, numbers := interventionIn(h)
	for _, number := range numbers {
		if s := t.seat(number); s != nil && !s.verdict.Bot {
			if s.verdict.Interventions == nil {
				s.verdict.Interventions = map[string][]int64{}
			}
			s.verdict.Interventions[kind] = append(s.verdict.Interventions[kind], h.seq)
		}
	}
}

// interventionIn says what an entry does without a player, and to which seats.
func interventionIn(h header) (kind string, seats []int32) {
	actor := []int32{h.actorSeat}
	switch {
	case h.change == changeAborted:
		return "withheld", h.otherSeats
	case h.status == statusLobby || h.actor == actorSeat:
	case h.change == changePlayed && h.actor == actorClock:
		return "timeout", actor
	case h.change == changePlayed && h.actor == actorBot:
		return "bot_move", actor
	case (h.change == changeResigned || h.change == changeBotSeated) && h.actor == actorClock:
		return "forfeit", append(actor, h.otherSeats...)
	case h.change == changeLeft || h.change == changeBotSeated:
		return "removal", actor
	case h.change == changeReclaimed:
		return "return", actor
	case h.change == changeRekeyed:
		return "new_key", actor
	}
	return "", nil
}

func (t *table) verdicts() (verdicts []SeatVerdict) {
	for i, s := range t.seats {
		s.verdict.Seat = int32(i + 1)
		verdicts = append(verdicts, s.verdict)
	}
	return verdicts
}
