package check

import (
	"bytes"
	"sort"
)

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

// spender gives the seat whose due link an entry spends, shown or not, or else nil.
func (c *chain) spender(h header) *seat {
	d, _ := c.last().header.decisionOf(h.actorSeat)
	if s := c.table.seat(h.actorSeat); s != nil && s.due != nil && h.change == changePlayed && d.marked && !h.awaits(d) {
		return s
	}
	return nil
}

// takeLink checks that an entry shows a link if it must, only if it may, and the right one.
func (c *chain) takeLink(e entry, own *seat) error {
	h, t, hasLink := e.header, &c.table, len(e.header.link) > 0
	isChained, spender := own != nil && own.linksLeft > 0, c.spender(h)
	mayShow := own != nil && own == spender
	if !t.hasMarks {
		// A sealed record does not show whether a move drew.
		mayShow = isChained && t.started && h.change == changePlayed && (c.sealed || e.body.drawsFromSeed())
	}
	switch reveals := h.change == changeRevealed; {
	case reveals && (!isChained || t.closedAt == 0 || t.started):
		return problem("seat {seat} owes no first link", h.actorSeat)
	case !hasLink && (reveals || mayShow && e.body.drawsFromSeed()):
		return problem("it lacks seat {seat}'s next link, so the server could foresee its dice", h.actorSeat)
	case hasLink && !mayShow && !reveals:
		return problem("it uses up a link, and is not a seat's own answer to a decision that takes one")
	case !hasLink && spender != nil:
		spender.linksLeft, spender.unshown = spender.linksLeft-1, spender.unshown+1
		return nil
	case !hasLink:
		return nil
	}
	before, earlier := own.linkAt(h.seq), h.link
	if before == nil {
		before = own.commitment
	}
	for range own.unshown + 1 {
		earlier = nextLinkHashesTo(c.matchID, own.key, earlier)
	}
	if len(h.link) != 32 || !bytes.Equal(earlier, before) {
		return problem("its link is not the next one of seat {seat}'s chain", h.actorSeat)
	}
	own.links, own.linksLeft, own.unshown = append(own.links, link{h.seq, h.link}), own.linksLeft-1, 0
	return nil
}

// noteDueLinks follows an entry whose own link has been taken.
func (c *chain) noteDueLinks(h header) {
	t := &c.table
	if s := c.spender(h); s != nil {
		s.due = nil
	}
	for _, d := range h.awaited {
		if s := t.seat(d.seat); t.hasMarks && d.marked && s != nil && s.linksLeft > 0 && s.due == nil {
			s.due = t.linksAt(h.seq)
		}
	}
}

func (t *table) linksAt(seq int64) [][]byte {
	links := make([][]byte, len(t.seats))
	for i := range links {
		links[i] = t.seats[i].linkAt(seq)
	}
	return links
}

// linksInDraws gives the link of each seat that goes into an entry's draws.
func (c *chain) linksInDraws(e entry) (links [][]byte) {
	h, t := e.header, &c.table
	switch d, isAwaited := c.last().header.decisionOf(h.actorSeat); {
	case len(h.link) == 0 || h.change != changePlayed:
		return t.linksAt(h.seq)
	case t.hasMarks:
		links = t.seat(h.actorSeat).due
	case isAwaited:
		links = t.linksAt(d.id)
	default:
		links = t.linksAt(e.body.signed.seq)
	}
	links[h.actorSeat-1] = h.link
	return links
}
