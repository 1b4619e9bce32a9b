package check

import (
	"bytes"
	"slices"
	"strconv"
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
		return problem("it is a move, and has no command")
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
		return e, problem("its header does not have the hash on its line")
	}
	if e.header, err = parseHeader(headerBytes); err != nil {
		return e, problem("its header cannot be read: {why}", err)
	}
	if seq != e.header.seq {
		return e, problem("its line and its header give different numbers")
	}
	if c.sealed {
		return e, nil
	}
	if !bytes.Equal(e.header.bodyDigest, digest(bodyBytes)) {
		return e, problem("its body does not have the digest in its header")
	}
	if e.body, err = parseBody(bodyBytes); err != nil {
		return e, problem("its body cannot be read: {why}", err)
	}
	return e, nil
}

func (c *chain) checkLink(h header) error {
	switch {
	case h.seq != c.length()+1:
		return problem("entry {seq} stands in its place", h.seq)
	case h.matchID != c.matchID:
		return problem("it belongs to another match, {match}", strconv.Quote(h.matchID))
	case (h.change == changeCreated) != (h.seq == 1):
		return problem("entry 1, and no other, must create the match")
	case h.time.Unix() < 0 || h.time.Unix() > latestSecond:
		return problem("it has an impossible time")
	case h.seq == 1:
		return c.checkFirst(h)
	case !bytes.Equal(h.previousHash, c.last().hash):
		return problem("it does not carry the hash of entry {seq}, so one of them has changed", h.seq-1)
	case h.time.Before(c.last().header.time):
		return problem("its time is before that of entry {seq}", h.seq-1)
	case changesSeat(h) && (h.seat < 1 || h.seat > c.terms().seats):
		return problem("the match has no seat {seat}", h.seat)
	}
	return nil
}

func (c *chain) checkFirst(h header) error {
	switch {
	case len(h.previousHash) > 0:
		return problem("it names an entry before it")
	case h.created.game != c.game:
		return problem("it is of the game {game}, and the first line says {other}", strconv.Quote(h.created.game), strconv.Quote(c.game))
	case h.created.seats < 1 || h.created.seats > maxSeats:
		return problem("a match cannot have {number} seats", h.created.seats)
	}
	return nil
}

func (c *chain) checkEnding(h header) error {
	wasOver := c.seed != nil
	if ends := h.over() && !wasOver; !ends {
		switch {
		case len(h.seed) > 0:
			return problem("it holds a seed, but does not end the match")
		case wasOver && (h.change != changeRuled || !h.over()):
			return problem("the match is over, and only a ruling may follow")
		}
		return nil
	}
	created := h.created
	if h.seq > 1 {
		created = c.terms()
	}
	switch {
	case c.sealed:
		return problem("it ends the match, so the record may not be sealed")
	case !created.opens(h.seed):
		return problem("it ends the match without the seed that entry 1 committed to")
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
		return problem("its header has no digest of the {kind} {text}", strconv.Quote(kind), strconv.Quote(text))
	}
	return *o.err
}
