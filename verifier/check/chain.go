package check

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

const (
	seedSize = 32
	saltSize = 16
	// maxSeats is far beyond any game, and bounds the work that a hostile file can ask for.
	maxSeats = 1000
)

// A chain is a record's first line and the entries that have passed so far.
type chain struct {
	matchID string
	game    string
	sealed  bool
	viewer  int64
	entries []entry
	table   table
	umpire  umpire
	seed    []byte // set once the match is over
}

func (c *chain) length() int64 { return int64(len(c.entries)) }

func (c *chain) last() entry { return c.entries[len(c.entries)-1] }

func (c *chain) terms() terms { return c.entries[0].header.created }

// add checks an entry's line against the entries before it, and appends the entry.
func (c *chain) add(line object) error {
	e, err := c.parseLine(line)
	if err != nil {
		return err
	}
	if err := c.checkLink(e.header); err != nil {
		return err
	}
	if err := c.checkEnding(e.header); err != nil {
		return err
	}
	if err := checkTexts(line, &e); err != nil {
		return err
	}
	if err := c.followSeats(&e); err != nil {
		return err
	}
	c.umpire.hasKeys = c.table.hasKeys()
	if err := c.umpire.check(e.header); err != nil {
		return err
	}
	if e.header.change == changePlayed && !c.sealed && !e.body.hasCommand && e.body.signed == nil {
		return errors.New("it is a move, and has no command")
	}
	if len(e.header.seed) > 0 {
		c.seed = e.header.seed
	}
	c.entries = append(c.entries, e)
	return nil
}

func (c *chain) parseLine(line object) (e entry, err error) {
	seq, headerBytes := line.int64("seq"), line.base64("header")
	e.hash = line.hash("hash")
	var bodyBytes []byte
	if c.sealed {
		e.sight = line.base64("sight")
	} else {
		bodyBytes = line.base64("body")
	}
	if *line.err != nil {
		return e, *line.err
	}
	if !bytes.Equal(e.hash, digest(headerBytes)) {
		return e, errors.New("its header does not have the hash on its line")
	}
	if e.header, err = parseHeader(headerBytes); err != nil {
		return e, fmt.Errorf("its header cannot be read: %w", err)
	}
	if seq != e.header.seq {
		return e, errors.New("its line and its header give different numbers")
	}
	if c.sealed {
		return e, nil
	}
	if !bytes.Equal(e.header.bodyDigest, digest(bodyBytes)) {
		return e, errors.New("its body does not have the digest in its header")
	}
	if e.body, err = parseBody(bodyBytes); err != nil {
		return e, fmt.Errorf("its body cannot be read: %w", err)
	}
	return e, nil
}

func (c *chain) checkLink(h header) error {
	switch {
	case h.seq != c.length()+1:
		return fmt.Errorf("entry %d stands in its place", h.seq)
	case h.matchID != c.matchID:
		return fmt.Errorf("it belongs to another match, %q", h.matchID)
	case (h.change == changeCreated) != (h.seq == 1):
		return errors.New("entry 1, and no other, must create the match")
	case h.time.Unix() < 0 || h.time.Unix() > latestSecond:
		return errors.New("it has an impossible time")
	case h.seq == 1:
		return c.checkFirst(h)
	case !bytes.Equal(h.previousHash, c.last().hash):
		return fmt.Errorf("it does not carry the hash of entry %d, so one of them has changed", h.seq-1)
	case h.time.Before(c.last().header.time):
		return fmt.Errorf("its time is before that of entry %d", h.seq-1)
	case changesSeat(h) && (h.seat < 1 || h.seat > c.terms().seats):
		return fmt.Errorf("the match has no seat %d", h.seat)
	}
	return nil
}

func (c *chain) checkFirst(h header) error {
	switch {
	case len(h.previousHash) > 0:
		return errors.New("it names an entry before it")
	case h.created.game != c.game:
		return fmt.Errorf("it is of the game %q, and the first line says %q", h.created.game, c.game)
	case h.created.seats < 1 || h.created.seats > maxSeats:
		return fmt.Errorf("a match cannot have %d seats", h.created.seats)
	}
	return nil
}

func (c *chain) checkEnding(h header) error {
	wasOver := c.seed != nil
	if ends := h.over() && !wasOver; !ends {
		switch {
		case len(h.seed) > 0:
			return errors.New("it holds a seed, but does not end the match")
		case wasOver && (h.change != changeRuled || !h.over()):
			return errors.New("the match is over, and only a ruling may follow")
		}
		return nil
	}
	created := h.created
	if h.seq > 1 {
		created = c.terms()
	}
	switch {
	case c.sealed:
		return errors.New("it ends the match, so the record may not be sealed")
	case !created.opens(h.seed):
		return errors.New("it ends the match without the seed that entry 1 committed to")
	}
	return nil
}

func (t terms) opens(seed []byte) bool {
	return len(seed) == seedSize && bytes.Equal(digest(seed), t.seedCommitment)
}

func changesSeat(h header) bool {
	return h.change == changeJoined || h.change == changeLeft || h.change == changeReserved || h.change == changeBotSeated
}

func checkTexts(line object, e *entry) error {
	h := e.header
	if line.has("caller") {
		if err := checkText(line.object("caller"), "caller", [][]byte{h.callerDigest}); err != nil {
			return err
		}
	}
	if !line.has("texts") {
		return nil
	}
	digests := map[string][][]byte{
		"player_id": {h.playerDigest},
		"label":     h.created.labelDigests,
		"note":      {h.noteDigest},
	}
	for _, item := range line.items("texts") {
		o := item.object("texts")
		kind := o.string("kind")
		if err := checkText(o, kind, digests[kind]); err != nil {
			return err
		}
		if kind == "player_id" {
			e.player = o.string("text")
		}
	}
	return *line.err
}

func checkText(o object, kind string, digests [][]byte) error {
	text, salt := o.string("text"), o.base64("salt")
	salted := digest(salt, []byte(text))
	held := slices.ContainsFunc(digests, func(d []byte) bool { return bytes.Equal(d, salted) })
	if *o.err == nil && (len(salt) != saltSize || !held) {
		return fmt.Errorf("its header has no digest of the %q %q", kind, text)
	}
	return *o.err
}
