package check

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"
)

const day = 86_400_000

// A Finding is one thing that a verdict says. verdicts.md says when each kind applies.
type Finding struct {
	Kind   string    `json:"kind"`
	Part   string    `json:"part"`
	Seats  []int32   `json:"seats,omitempty"`
	Seqs   []int64   `json:"seqs,omitempty"`
	Number int64     `json:"number,omitempty"`
	Name   string    `json:"name,omitempty"`
	Place  string    `json:"place,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	Text   string    `json:"text"`
}

var endings = map[int32]string{
	endEntryLimit:    "entry_limit",
	endAborted:       "called_off",
	endLobbyExpired:  "expired",
	endAbandoned:     "abandoned",
	endVoided:        "voided",
	endGameFault:     "game_fault",
	endAgreedTie:     "agreed_end",
	endAgreedCallOff: "agreed_end",
}

func (v *Verdict) add(f Finding) { v.Findings = append(v.Findings, f) }

func (v *Verdict) addIf(applies bool, f Finding) {
	if applies {
		v.add(f)
	}
}

func either(isFirst bool, first, second string) string {
	if isFirst {
		return first
	}
	return second
}

func wholeSeconds(millis int64) int64 { return (millis + 999) / 1000 }

// checkDates holds the entries' times against those at which they were vouched for. An honest
// server's clock can step back, so only a gap of more than a day is a fault.
func (v *Verdict) checkDates(c *chain, receipts []receipt) *Fault {
	var gap, seq int64
	for _, r := range receipts {
		late := int64(sort.Search(int(r.seq), func(i int) bool { return c.entries[i].header.now-day > r.time })) + 1
		if late <= r.seq {
			return faultAt(late, problem("it is dated more than a day after the server signed for it"))
		}
		if ahead := c.entries[r.seq-1].header.now - r.time; ahead > gap || ahead == gap && r.seq > seq {
			gap, seq = ahead, r.seq
		}
	}
	v.addIf(gap > 0, Finding{Kind: "ahead_of_receipt", Seqs: []int64{seq}, Number: wholeSeconds(gap)})
	for _, w := range v.Witnessed {
		ahead := c.last().header.time.Unix() - w.Time.Unix()
		v.addIf(ahead > 0, Finding{Kind: "ahead_of_witness", Seqs: []int64{c.length()}, Number: ahead, Name: w.Name})
	}
	return nil
}

// addFindings adds to those that the checks themselves have made, and puts them all in order.
func (v *Verdict) addFindings(l *ledger) {
	reader := l.reader()
	if reader != nil {
		v.ReaderSeat = reader.Seat
		seq := cmp.Or(reader.joiningReceipt, reader.actingReceipt)
		v.add(Finding{Kind: "your_seat", Seats: []int32{reader.Seat}, Seqs: []int64{seq}, Number: int64(reader.Seat)})
	}
	v.add(v.answer(l, reader))
	v.ofTheRecord(l)
	v.ofTheTerms(l)
	v.ofThePlay(l)
	v.ofTheKeys(l, reader)
	for _, s := range l.seats {
		v.Seats = append(v.Seats, s.SeatVerdict)
		v.ofASeat(l, s)
	}
	place := func(f Finding) []int {
		s := sentenceOf(f.Kind)
		if s.Part == partAnswer || slices.Contains(f.Seats, v.ReaderSeat) {
			return []int{s.Part, 0, s.rank}
		}
		return []int{s.Part, 1, s.rank}
	}
	slices.SortStableFunc(v.Findings, func(a, b Finding) int { return slices.Compare(place(a), place(b)) })
}

func (l *ledger) reader() *account {
	seats := seatsWhere(l.seats, func(s *account) bool { return s.joiningReceipt != 0 })
	if seats == nil && l.notes["evicted"] == nil {
		seats = seatsWhere(l.seats, func(s *account) bool { return s.actingReceipt != 0 })
	}
	if len(seats) != 1 {
		return nil
	}
	return l.seats[seats[0]-1]
}

func (v *Verdict) answer(l *ledger, reader *account) Finding {
	where := func(holds func(*account) bool) []int32 {
		return seatsWhere(l.seats, func(s *account) bool { return (reader == nil || s == reader) && holds(s) })
	}
	isExposed := func(s *account) bool { return s.DiceWithoutLink+s.DiceByOtherLink > 0 }
	exposed, rolled := where(isExposed), where(func(s *account) bool { return s.DiceByOwnLink > 0 })
	switch {
	case !v.Trusted:
		return Finding{Kind: "answer_untrusted"}
	case l.notes["evicted"] != nil && reader == nil:
		return Finding{Kind: "answer_evicted", Seqs: l.notes["evicted"]}
	case l.terms.scripted:
		return Finding{Kind: "answer_scripted"}
	case l.terms.fromPosition:
		return Finding{Kind: "answer_position"}
	case l.endings == nil:
		return Finding{Kind: "answer_unfinished"}
	case l.start.seq == 0:
		return Finding{Kind: "answer_unplayed"}
	case !l.isChained():
		return Finding{Kind: "answer_unchanged"}
	case l.terms.engineVersion < 3:
		return Finding{Kind: "answer_old_signed"}
	case exposed != nil:
		isPartly := where(func(s *account) bool { return isExposed(s) && s.DiceByOwnLink > 0 }) != nil
		return Finding{Kind: either(isPartly, "answer_partly", "answer_foreseen"), Seats: exposed}
	case rolled == nil:
		return Finding{Kind: "answer_no_dice", Seats: where(func(*account) bool { return true })}
	}
	hasDiscards := where(func(s *account) bool { return s.notes["discardable"] != nil }) != nil
	return Finding{Kind: either(hasDiscards, "answer_discards", "answer_safe"), Seats: rolled}
}

func (v *Verdict) ofTheRecord(l *ledger) {
	v.add(Finding{Kind: either(l.endings != nil, "checked_dice", "checked_chain")})
	v.add(Finding{Kind: "moves_unjudged"})
	v.addIf(!v.Trusted, Finding{Kind: "untrusted_key", Name: v.KeyID})
	v.addIf(v.Trusted, Finding{Kind: "signer", Name: v.KeyID, Time: time.UnixMilli(v.seal.time).Truncate(time.Second).UTC()})
	v.addIf(v.Trusted && v.Included, Finding{Kind: "in_log", Number: v.logSize})
	for _, w := range v.Witnessed {
		v.add(Finding{Kind: "witnessed", Name: w.Name, Place: w.Origin, Time: w.Time})
	}
	kept := slices.Compact(slices.Sorted(slices.Values(l.kept)))
	for _, seq := range kept {
		v.add(Finding{Kind: "receipt", Seqs: []int64{seq}})
	}
	v.add(Finding{Kind: either(len(kept) > 0, "receipt_reach", "no_receipt"), Seqs: kept[max(0, len(kept)-1):]})
}

func (v *Verdict) ofTheTerms(l *ledger) {
	t := l.terms
	v.add(Finding{Kind: "operator_chose"})
	v.addIf(t.fromPosition, Finding{Kind: either(t.shuffleUnseen, "position_shuffled", "position")})
	v.addIf(t.hasOrigin, Finding{Kind: "origin", Seqs: []int64{t.originSeq}, Name: t.originMatch})
	if v.addIf(t.scripted, Finding{Kind: "scripted"}); t.scripted || l.start.seq == 0 {
		return
	}
	contributors := seatsWhere(l.seats, func(s *account) bool { return s.contributed })
	v.addIf(v.Trusted && l.endings != nil, Finding{Kind: "locked"})
	v.addIf(!l.isChained(), Finding{Kind: either(contributors != nil, "contributed", "server_only"), Seats: contributors})
	v.addIf(l.isChained() && t.engineVersion < 3, Finding{Kind: "old_signed"})
}

func (v *Verdict) ofThePlay(l *ledger) {
	for kind, seqs := range l.notes {
		f := Finding{Kind: kind, Seqs: seqs}
		if kind == "outage" {
			f.Number = wholeSeconds(l.downtime)
		}
		v.add(f)
	}
	dropped := int64(len(l.start.otherSeats))
	v.addIf(dropped > 0, Finding{Kind: "dropped_seats", Seqs: []int64{l.start.seq}, Number: dropped})
	v.addIf(l.endings == nil, Finding{Kind: "unfinished"})
	for _, h := range l.endings {
		r, seqs := h.result, []int64{h.seq}
		v.addIf(endings[r.reason] != "", Finding{Kind: endings[r.reason], Seqs: seqs})
		v.addIf(r.reason == endAwarded, Finding{Kind: "awarded", Seats: r.winners, Seqs: seqs})
		v.addIf(r.reason != endAwarded && r.ranks != nil, Finding{Kind: either(r.winners != nil, "won", "no_winner"), Seats: r.winners})
	}
}

func (v *Verdict) ofTheKeys(l *ledger, reader *account) {
	ofSeats := func(kind string, holds func(*account) bool) {
		seats := seatsWhere(l.seats, holds)
		v.addIf(seats != nil, Finding{Kind: kind, Seats: seats})
	}
	isProved := func(s *account) bool { return v.Trusted && s == reader && slices.Contains(l.kept, s.EnrolledSeq) }
	ofSeats("bot", func(s *account) bool { return s.Bot })
	if !slices.ContainsFunc(l.seats, func(s *account) bool { return s.key != nil }) {
		v.add(Finding{Kind: "no_keys"})
		return
	}
	v.add(Finding{Kind: "refused"})
	ofSeats("no_key", func(s *account) bool { return s.taken && s.key == nil })
	ofSeats("key_owner", func(s *account) bool { return s.key != nil && !isProved(s) })
	for _, s := range l.seats {
		kind := either(isProved(s), "your_key", "enrolled")
		v.addIf(s.key != nil, Finding{Kind: kind, Seats: []int32{s.Seat}, Seqs: []int64{s.EnrolledSeq}, Name: keyID(s.PublicKey)})
	}
}

func (v *Verdict) ofASeat(l *ledger, s *account) {
	who := []int32{s.Seat}
	isProved := v.Trusted && l.endings != nil && l.terms.engineVersion >= 3
	for _, noted := range []notes{s.Interventions, s.notes} {
		for kind, seqs := range noted {
			v.addIf(kind != "shuffle_own" || isProved, Finding{Kind: kind, Seats: who, Seqs: seqs})
		}
	}
	wasRekeyed := s.Interventions["new_key"] != nil
	byFirstUse := func(a, b string) int { return cmp.Compare(s.signedBy[a][0], s.signedBy[b][0]) }
	for _, key := range slices.SortedFunc(maps.Keys(s.signedBy), byFirstUse) {
		kind := either(key == string(s.PublicKey), "first_key", "later_key")
		v.addIf(wasRekeyed, Finding{Kind: kind, Seats: who, Seqs: s.signedBy[key], Name: keyID([]byte(key))})
	}
	v.addIf(!wasRekeyed && s.SignedEntries > 0, Finding{Kind: "signed", Seats: who, Seqs: []int64{s.VouchedSeq}, Number: s.SignedEntries, Name: keyID(s.PublicKey)})
	dice := map[string]int64{"dice_open": s.DiceWithoutLink, "dice_rival": s.DiceByOtherLink, "dice_start": s.DiceAtStart, "dice_own": s.DiceByOwnLink}
	for kind, number := range dice {
		v.addIf(l.isChained() && number > 0 && (kind != "dice_own" || isProved), Finding{Kind: kind, Seats: who, Number: number})
	}
}
