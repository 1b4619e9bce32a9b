// Package check makes every check in docs/reference/formats.md that needs no game's rules.
// It reads no files itself, so that the command and the web page can share it.
package check

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"io"
)

// Evidence is what a record is checked against. With no keys, the verdict is not Trusted.
type Evidence struct {
	own         *Evidence
	keys        keyring
	successions []succession
	dropped     []string
	receipts    []receipt
	witnesses   []witness
}

// A Fault is the first thing wrong with a record.
type Fault struct {
	Seq     int64  `json:"seq"`
	Message string `json:"message"`
	cause   error
}

func faultAt(seq int64, cause error) *Fault { return &Fault{seq, cause.Error(), cause} }

// A Verdict is what was found about one record. If it has a fault, the later members are unset.
type Verdict struct {
	File           string        `json:"file"`
	Valid          bool          `json:"valid"`
	MatchID        string        `json:"match_id"`
	Game           string        `json:"game"`
	Fault          *Fault        `json:"fault,omitempty"`
	Seq            int64         `json:"seq,omitempty"`
	Hash           string        `json:"hash,omitempty"`
	Checked        string        `json:"checked,omitempty"`
	Fairness       string        `json:"fairness,omitempty"`
	KeyID          string        `json:"key_id,omitempty"`
	Trusted        bool          `json:"trusted"`
	Included       bool          `json:"included"`
	Witnessed      []Witnessed   `json:"witnessed,omitempty"`
	AgreedReceipts []int64       `json:"agreed_receipts,omitempty"`
	Seats          []SeatVerdict `json:"seats,omitempty"`
	ReaderSeat     int32         `json:"reader_seat,omitempty"`
	Findings       []Finding     `json:"findings,omitempty"`
	seal           receipt
	logSize        int64
}

// Record judges a record. It returns an error for a file that is no record of a known format, and
// for a kept receipt that says nothing about it.
func Record(file []byte, e *Evidence) (Verdict, error) {
	lines := newObjectReader(decode(file))
	c, err := readFirstLine(lines)
	if err != nil {
		return Verdict{}, err
	}
	failed := func(fault *Fault) (Verdict, error) {
		return Verdict{MatchID: c.matchID, Game: c.game, Fault: fault}, nil
	}

	last, broken := readEntries(lines, c)
	// The draws wait for the seed, which comes last, but a wrong one precedes any later fault.
	if fault := checkDraws(c); fault != nil {
		return failed(fault)
	}
	if broken != nil {
		return failed(broken)
	}
	if e.own != nil && e.own.keys[keyID(last.base64("public_key"))] != nil {
		e = &Evidence{keys: e.own.keys, successions: e.own.successions, receipts: e.receipts, witnesses: e.witnesses}
	}
	v := Verdict{Valid: true, MatchID: c.matchID, Game: c.game, Trusted: e.keys != nil, Checked: "chain"}
	keys, fault := checkLastLine(last, c, e, &v)
	if fault != nil {
		return failed(fault)
	}
	for _, kept := range e.receipts {
		if fault, err = checkKept(kept, c, keys); err != nil {
			return Verdict{}, err
		} else if fault != nil {
			return failed(fault)
		}
		v.AgreedReceipts = append(v.AgreedReceipts, kept.seq)
	}
	if fault := v.checkDates(c, append([]receipt{v.seal}, e.receipts...)); fault != nil {
		return failed(fault)
	}

	v.Seq, v.Hash, v.Fairness = c.length(), fmt.Sprintf("%x", c.last().hash), fairness(c)
	v.addFindings(tally(c.entries, v.AgreedReceipts))
	v.PutInWords(nil)
	if c.seed != nil {
		v.Checked = "chain-and-dice"
	}
	return v, nil
}

func readFirstLine(lines objectReader) (*chain, error) {
	first, err := lines.next()
	if err != nil || first.string("format") != "turnlog-record" {
		return nil, problem("it is not a turnlog record")
	}
	if version := first.int64("version"); *first.err == nil && (version < 1 || version > 3) {
		return nil, problem("it is a record of format {version}, and this verifier knows formats 1 to 3", version)
	}
	c := &chain{matchID: first.string("match_id"), game: first.string("game"), sealed: first.has("viewer")}
	if c.sealed {
		c.viewer = first.int64("viewer")
	}
	if *first.err != nil {
		return nil, problem("its first line cannot be read: {why}", *first.err)
	}
	return c, nil
}

// readEntries adds entries to the chain up to the last line, which it returns.
func readEntries(lines objectReader, c *chain) (object, *Fault) {
	for {
		line, err := lines.next()
		switch {
		case err == io.EOF:
			err = problem("the record stops here, without its signed last line")
		case err != nil:
			err = problem("its line cannot be read: {why}", err)
		case line.has("receipt"):
			if _, err := lines.next(); err != io.EOF {
				return object{}, faultAt(c.length()+1, problem("the file goes on after its last line"))
			}
			return line, nil
		default:
			if err = c.add(line); err != nil {
				findSeed(line, lines, c)
			}
		}
		if err != nil {
			return object{}, faultAt(c.length()+1, err)
		}
	}
}

// findSeed looks beyond a fault for the seed, so that the draws before the fault can be checked.
func findSeed(line object, lines objectReader, c *chain) {
	for err := error(nil); err == nil && c.seed == nil && c.length() > 0; line, err = lines.next() {
		if h, _ := parseHeader(line.base64("header")); c.terms().opens(h.seed) {
			c.seed = h.seed
		}
	}
}

// checkLastLine returns the keys that may speak for the log.
func checkLastLine(line object, c *chain, e *Evidence, v *Verdict) (keyring, *Fault) {
	signed, key := parseReceipt(line.object("receipt")), ed25519.PublicKey(line.base64("public_key"))
	proofs, successions := parseProofs(line)
	end := c.length()
	switch {
	case *line.err != nil:
		return nil, faultAt(end+1, problem("the last line cannot be read: {why}", *line.err))
	case end == 0:
		return nil, faultAt(1, problem("the record has no entries"))
	case !signed.signedBy(key):
		return nil, faultAt(end, problem("the receipt's signature does not hold"))
	case signed.seq > end:
		return nil, faultAt(end+1, problem("it is missing: the receipt is for entry {seq}", signed.seq))
	case signed.seq < end:
		return nil, faultAt(signed.seq+1, problem("it is not signed: the receipt is for entry {seq}", signed.seq))
	case signed.matchID != c.matchID || !bytes.Equal(signed.hash, c.last().hash):
		return nil, faultAt(end, problem("the receipt is for another history"))
	case c.sealed && !ed25519.Verify(key, sightsText(c), line.base64("sights_signature")):
		return nil, faultAt(0, problem("the signature over the sights does not hold, and it cannot show which one changed"))
	}
	keys, err := signingKeys(key, successions, e)
	if v.seal, v.KeyID, v.Included = signed, signed.keyID, line.has("inclusion"); err == nil && v.Included {
		var tree checkpoint
		tree, err = proofs[0].check(c.last().hash, keys)
		v.logSize = tree.size
	}
	if err == nil {
		v.Witnessed, err = checkWitnesses(e.witnesses, proofs, c.last().hash, keys)
	}
	if err != nil {
		return nil, faultAt(end, err)
	}
	return keys, nil
}

func parseProofs(line object) (proofs []inclusion, successions []succession) {
	if line.has("inclusion") {
		proofs = append(proofs, parseInclusion(line.object("inclusion")))
	}
	for _, item := range line.shortList("witnessed") {
		proofs = append(proofs, parseInclusion(item.object("witnessed")))
	}
	for _, item := range line.shortList("successions") {
		data := item.base64("successions")
		if item.require(len(data) == successionSize, "successions", phrase("a list of successions")); *line.err == nil {
			successions = append(successions, parseSuccession(data))
		}
	}
	return proofs, successions
}

// signingKeys gives the keys that may speak for the log, if the signer is among them.
func signingKeys(signer ed25519.PublicKey, offered []succession, e *Evidence) (keyring, error) {
	id := keyID(signer)
	if e.keys == nil {
		return keyring{id: signer}, nil
	}
	keys, err := e.trustedKeys(offered)
	switch {
	case err != nil || signer.Equal(keys[id]):
		return keys, err
	case e.isDropped(id):
		return nil, problem("it is signed by key {key}, which was dropped", id)
	}
	return nil, problem("it is signed by key {key}, which is not one of the trusted keys or their successors", id)
}

func sightsText(c *chain) []byte {
	var digests [][]byte
	for _, e := range c.entries {
		digests = append(digests, digest(e.sight))
	}
	return fmt.Appendf(nil, "turnlog sights v1\n%x\n%d\n%x\n", c.last().hash, c.viewer, digest(digests...))
}
