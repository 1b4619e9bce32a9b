package main

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
)

// A fault is the first thing wrong with a record.
type fault struct {
	Seq     int64  `json:"seq"`
	Message string `json:"message"`
}

func faultAt(seq int64, format string, values ...any) *fault {
	return &fault{seq, fmt.Sprintf(format, values...)}
}

// A verdict is what was found about one record. If it has a fault, the later members are unset.
type verdict struct {
	File     string `json:"file"`
	Valid    bool   `json:"valid"`
	MatchID  string `json:"match_id"`
	Game     string `json:"game"`
	Fault    *fault `json:"fault,omitempty"`
	Seq      int64  `json:"seq,omitempty"`
	Hash     string `json:"hash,omitempty"`
	Checked  string `json:"checked,omitempty"`
	Fairness string `json:"fairness,omitempty"`
	KeyID    string `json:"key_id,omitempty"`
	Trusted  bool   `json:"trusted"`
	Included bool   `json:"included"`
}

// verifyRecord judges a record. It returns an error for a text that is no record of format 1.
// With no trusted keys, the record's own key is taken at its word.
func verifyRecord(text []byte, trusted keyring, kept *receipt) (verdict, error) {
	lines := newObjectReader(text)
	c, err := readFirstLine(lines)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{MatchID: c.matchID, Game: c.game}

	last, broken := readEntries(lines, c)
	// The draws wait for the seed, which comes last, but a wrong one precedes any later fault.
	if v.Fault = checkDraws(c); v.Fault != nil {
		return v, nil
	}
	if v.Fault = broken; v.Fault != nil {
		return v, nil
	}
	keys, fault := checkLastLine(last, c, trusted)
	if fault == nil && kept != nil {
		if fault, err = checkKept(*kept, c, keys); err != nil {
			return verdict{}, err
		}
	}
	if v.Fault = fault; v.Fault != nil {
		return v, nil
	}

	v.Valid, v.Trusted, v.Included = true, trusted != nil, last.has("inclusion")
	v.Seq, v.Hash = c.length(), fmt.Sprintf("%x", c.last().hash)
	v.Fairness, v.KeyID = fairness(c), last.object("receipt").string("key_id")
	v.Checked = "chain"
	if c.seed != nil {
		v.Checked = "chain-and-dice"
	}
	return v, nil
}

func readFirstLine(lines objectReader) (*chain, error) {
	first, err := lines.next()
	if err != nil || first.string("format") != "turnlog-record" {
		return nil, errors.New("it is not a turnlog record")
	}
	if version := first.int64("version"); *first.err == nil && version != 1 {
		return nil, fmt.Errorf("it is a record of format %d, and this verifier knows format 1", version)
	}
	c := &chain{matchID: first.string("match_id"), game: first.string("game"), sealed: first.has("viewer")}
	if c.sealed {
		c.viewer = first.int64("viewer")
	}
	if *first.err != nil {
		return nil, fmt.Errorf("its first line cannot be read: %w", *first.err)
	}
	return c, nil
}

// readEntries adds entries to the chain up to the last line, which it returns.
func readEntries(lines objectReader, c *chain) (object, *fault) {
	for {
		line, err := lines.next()
		switch {
		case err == io.EOF:
			err = errors.New("the record stops here, without its signed last line")
		case err != nil:
			err = fmt.Errorf("its line cannot be read: %w", err)
		case line.has("receipt"):
			if _, err := lines.next(); err != io.EOF {
				return object{}, faultAt(c.length()+1, "the file goes on after its last line")
			}
			return line, nil
		default:
			if err = c.add(line); err != nil {
				findSeed(line, lines, c)
			}
		}
		if err != nil {
			return object{}, faultAt(c.length()+1, "%v", err)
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
func checkLastLine(line object, c *chain, trusted keyring) (keyring, *fault) {
	signed, key := parseReceipt(line.object("receipt")), ed25519.PublicKey(line.base64("public_key"))
	end := c.length()
	switch {
	case *line.err != nil:
		return nil, faultAt(end+1, "the last line cannot be read: %v", *line.err)
	case end == 0:
		return nil, faultAt(1, "the record has no entries")
	case !signed.signedBy(key):
		return nil, faultAt(end, "the receipt's signature does not hold")
	case signed.seq > end:
		return nil, faultAt(end+1, "it is missing: the receipt is for entry %d", signed.seq)
	case signed.seq < end:
		return nil, faultAt(signed.seq+1, "it is not signed: the receipt is for entry %d", signed.seq)
	case signed.matchID != c.matchID || !bytes.Equal(signed.hash, c.last().hash):
		return nil, faultAt(end, "the receipt is for another history")
	case trusted != nil && !key.Equal(trusted[signed.keyID]):
		return nil, faultAt(end, "it is signed by key %s, which is not one of the trusted keys", signed.keyID)
	case c.sealed && !ed25519.Verify(key, sightsText(c), line.base64("sights_signature")):
		return nil, faultAt(0, "the signature over the sights does not hold, and it cannot show which one changed")
	}
	keys := trusted
	if keys == nil {
		keys = keyring{signed.keyID: key}
	}
	if line.has("inclusion") {
		if err := checkInclusion(line.object("inclusion"), c.last().hash, keys); err != nil {
			return nil, faultAt(end, "%v", err)
		}
	}
	return keys, nil
}

func sightsText(c *chain) []byte {
	var digests [][]byte
	for _, e := range c.entries {
		digests = append(digests, digest(e.sight))
	}
	return fmt.Appendf(nil, "turnlog sights v1\n%x\n%d\n%x\n", c.last().hash, c.viewer, digest(digests...))
}
