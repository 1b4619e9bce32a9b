package check

import "fmt"

// Headline says in one sentence whether the record passed.
func (v Verdict) Headline() string {
	switch {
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
		say("Every draw was checked. Fairness: %s.", v.Fairness)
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
