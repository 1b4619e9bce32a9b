package check

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
)

// contributions gives what each seat added to the dice, in seat order.
func contributions(c *chain) [][]byte {
	seats := make([][]byte, c.terms().seats)
	for _, e := range c.entries {
		if e.header.status == statusLobby && changesSeat(e.header) {
			seats[e.header.seat-1] = e.header.entropy
		}
	}
	return seats
}

func fairness(c *chain) string {
	switch {
	case c.terms().scripted:
		return "scripted"
	case c.table.closedAt > 0 && c.table.started:
		return "chained"
	case slices.ContainsFunc(contributions(c), func(entropy []byte) bool { return len(entropy) > 0 }):
		return "contributed"
	}
	return "server-only"
}

// framedDigest hashes each part after its length, so that no two lists of parts agree.
func framedDigest(parts ...[]byte) []byte {
	var joined []byte
	for _, part := range parts {
		joined = append(binary.BigEndian.AppendUint32(joined, uint32(len(part))), part...)
	}
	return digest(joined)
}

func diceKey(c *chain) []byte {
	return framedDigest(append([][]byte{[]byte("turnlog dice v1"), []byte(c.matchID), c.seed}, contributions(c)...)...)
}

// keyWithLinks gives the key of an entry's draws in a match with hash chains.
func keyWithLinks(matchKey []byte, links [][]byte, bringsLink bool) []byte {
	label := "turnlog unlinked dice v1"
	if bringsLink {
		label = "turnlog linked dice v1"
	}
	return framedDigest(append([][]byte{[]byte(label), matchKey}, links...)...)
}

// drawValue gives draw number n, from 1 to sides.
func drawValue(key []byte, n int64, sides int32) int32 {
	excess := -uint64(sides) % uint64(sides) // 2^64 mod sides
	for attempt := uint32(0); ; attempt++ {
		mac := hmac.New(sha256.New, key)
		mac.Write(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, uint64(n)), attempt))
		if x := binary.BigEndian.Uint64(mac.Sum(nil)); x <= math.MaxUint64-excess {
			return int32(x%uint64(sides)) + 1
		}
	}
}

// A dealer follows a match's draws from its first entry.
type dealer struct {
	key      []byte // nil while the seed is secret
	scripted bool
	script   []int32
	drawn    int64
	used     int
}

// checkDraws checks every draw of the entries so far. Without the seed it checks all but the values.
func checkDraws(c *chain) *Fault {
	if c.sealed || c.length() == 0 {
		return nil
	}
	d := dealer{scripted: c.terms().scripted, script: c.entries[0].body.script}
	if c.seed != nil {
		d.key = diceKey(c)
	}
	for _, e := range c.entries {
		if err := d.check(e); err != nil {
			return faultAt(e.header.seq, err)
		}
	}
	return nil
}

func (d *dealer) check(e entry) error {
	b, key, first := e.body, d.key, int64(0)
	if key != nil && e.links != nil {
		key = keyWithLinks(key, e.links, len(e.header.link) > 0)
	}
	if len(e.header.link) > 0 {
		first = d.drawn
	}
	var given []int32
	for _, next := range b.draws {
		if next.value < 1 || next.value > next.sides {
			return problem("a draw of {sides} sides cannot show {value}", next.sides, next.value)
		}
		if next.scripted {
			given = append(given, next.value)
			continue
		}
		if key != nil {
			if value := drawValue(key, d.drawn-first, next.sides); value != next.value {
				return problem("draw {number} shows {value}, and the seed gives {expected}", d.drawn, next.value, value)
			}
		}
		d.drawn++
	}
	if b.drawCount != d.drawn {
		return problem("it counts {number} draws, and the match has taken {expected}", b.drawCount, d.drawn)
	}
	return d.checkGiven(b, given)
}

func (d *dealer) checkGiven(b body, given []int32) error {
	if len(given) > 0 && !d.scripted {
		return problem("it has a scripted die, and the match is not scripted")
	}
	faces := b.dice
	if len(faces) == 0 {
		faces = d.script[d.used:min(d.used+len(given), len(d.script))]
		d.used += len(faces)
	}
	if !slices.Equal(given, faces) {
		return problem("its scripted dice show {faces}, and the caller gave {expected}", given, faces)
	}
	if int(b.scriptCount) != d.used {
		return problem("it counts {number} faces of the script, and the match has used {expected}", b.scriptCount, d.used)
	}
	return nil
}
