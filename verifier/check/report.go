package check

import (
	"fmt"
	"slices"
	"strings"
)

var fairnessInWords = map[string]string{
	"scripted":    "Its callers could give the rolls, so they prove nothing.",
	"chained":     "The draws come from the players' hash chains as well as the server's secret.",
	"contributed": "Players added to the server's secret, but whoever joined last could have picked the rolls with its help.",
	"server-only": "The server chose the secret behind them alone, and could have tried many.",
}

var interventionsInWords = [][2]string{
	{"timeout", "the clock moved for it"},
	{"forfeit", "it was lost by running out of time"},
	{"removal", "the operator removed its player"},
	{"bot_move", "a bot moved for it"},
	{"return", "the operator gave it back"},
	{"new_key", "the operator replaced its key"},
	{"withheld", "it was named as withholding its first link"},
}

// Headline says in one sentence whether the record passed.
func (v Verdict) Headline() string {
	switch {
	case v.Valid && !v.Trusted:
		return fmt.Sprintf("UNTRUSTED: anyone could have written this record. It agrees with itself up to entry %d of match %q (%q).", v.Seq, v.MatchID, v.Game)
	case v.Valid:
		return fmt.Sprintf("valid up to entry %d of match %q (%q).", v.Seq, v.MatchID, v.Game)
	case v.Fault.Seq == 0:
		return fmt.Sprintf("NOT VALID: %s.", v.Fault.Message)
	}
	return fmt.Sprintf("NOT VALID at entry %d: %s.", v.Fault.Seq, v.Fault.Message)
}

// Findings says what was checked in a valid record, apart from who signed it.
func (v Verdict) Findings() (lines []string) {
	say := func(format string, values ...any) { lines = append(lines, fmt.Sprintf(format, values...)) }
	if v.Checked == "chain" {
		say("The dice were not checked: the match is not over, so its seed is secret.")
	} else {
		say("Every draw was checked. Fairness: %s. %s", v.Fairness, fairnessInWords[v.Fairness])
	}
	if v.Included {
		say("The last entry is in the log's tree.")
	}
	for _, w := range v.Witnessed {
		say("The witness %s saw that entry in the log %q by %s. Only an audit shows that the log holds no second history of this match.",
			w.Name, w.Origin, w.Time.Format("2006-01-02 15:04:05 UTC"))
	}
	for _, seq := range v.AgreedReceipts {
		say("It agrees with the kept receipt for entry %d.", seq)
	}
	return lines
}

// SeatFindings says what a valid record proves about each seat, and what rests on the operator.
func (v Verdict) SeatFindings() (lines []string) {
	hasKeys := slices.ContainsFunc(v.Seats, func(s SeatVerdict) bool { return s.PublicKey != nil })
	if !hasKeys {
		lines = append(lines, "No seat has a key, so who sent each move rests on the operator's word.")
	}
	for _, s := range v.Seats {
		if hasKeys {
			lines = append(lines, s.moves(v.sealed)+s.dice(v.Checked != "chain")+s.withoutItsPlayer())
		} else if s.Interventions != nil {
			lines = append(lines, fmt.Sprintf("Seat %d.%s", s.Seat, s.withoutItsPlayer()))
		}
	}
	if hasKeys {
		lines = append(lines, "Only a player's own device and receipts can show that a key is theirs, that none of their "+
			"moves was dropped, that no link was asked for early, and that the end was not replaced. "+
			"The operator could see decks and secret choices.")
	}
	return lines
}

func (s SeatVerdict) moves(sealed bool) string {
	key := fmt.Sprintf("key %s from entry %d", keyID(s.PublicKey), s.EnrolledSeq)
	switch {
	case s.Bot:
		return fmt.Sprintf("Seat %d was the operator's bot.", s.Seat)
	case s.PublicKey == nil:
		return fmt.Sprintf("Seat %d has no key, so who sent its moves rests on the operator's word.", s.Seat)
	case sealed:
		return fmt.Sprintf("Seat %d has %s. Its signatures can be checked once the match is over.", s.Seat, key)
	case s.SignedEntries == 0:
		return fmt.Sprintf("Seat %d has %s, which has signed nothing.", s.Seat, key)
	}
	entries := fmt.Sprintf("%d entries", s.SignedEntries)
	if s.SignedEntries == 1 {
		entries = "1 entry"
	}
	key = fmt.Sprintf("with %s, which also vouches for the history up to entry %d.", key, s.VouchedSeq)
	if s.EntriesByLaterKeys > 0 {
		return fmt.Sprintf("Seat %d signed %s %s A later key signed %d more, and only the operator's word says that it was the player's.",
			s.Seat, entries, key, s.EntriesByLaterKeys)
	}
	return fmt.Sprintf("Seat %d signed all that it did itself, %s, %s", s.Seat, entries, key)
}

func (s SeatVerdict) dice(checked bool) string {
	var parts []string
	add := func(number int64, source string) {
		if number > 0 {
			parts = append(parts, fmt.Sprintf("%d came with %s", number, source))
		}
	}
	add(s.DiceByOwnLink, "its own link, which nobody else could foresee until it was sent")
	add(s.DiceByOtherLink, "another seat's link, which that seat and the operator could foresee together")
	add(s.DiceAtStart, "the first links, which the operator saw before it started the match")
	add(s.DiceWithoutLink, "no link, so the operator could foresee the roll")
	if checked {
		return sentence("Of its dice", parts)
	}
	return sentence("Of its dice, whose values are not yet checked", parts)
}

func (s SeatVerdict) withoutItsPlayer() string {
	var parts []string
	for _, kind := range interventionsInWords {
		switch seqs := s.Interventions[kind[0]]; len(seqs) {
		case 0:
		case 1:
			parts = append(parts, fmt.Sprintf("%s in entry %d", kind[1], seqs[0]))
		default:
			parts = append(parts, fmt.Sprintf("%s in %d entries from %d to %d", kind[1], len(seqs), seqs[0], seqs[len(seqs)-1]))
		}
	}
	return sentence("Without its player, on the operator's word", parts)
}

func sentence(opening string, parts []string) string {
	if parts == nil {
		return ""
	}
	return fmt.Sprintf(" %s, %s.", opening, strings.Join(parts, "; "))
}
