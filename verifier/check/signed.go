package check

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"math/big"
	"slices"
)

// maxAge is how many entries back a signature may name one.
const maxAge = 1000

var (
	fieldPrime    = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 255), big.NewInt(19))
	orderEight, _ = new(big.Int).SetString("7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7", 16)
)

// isSound refuses the points that would let one signature hold for many messages or keys.
func isSound(point []byte) bool {
	if len(point) != 32 {
		return false
	}
	bigEndian := slices.Clone(point)
	slices.Reverse(bigEndian)
	bigEndian[0] &= 0x7f
	y := new(big.Int).SetBytes(bigEndian)
	minusY, one := new(big.Int).Sub(fieldPrime, y), big.NewInt(1)
	return y.Cmp(one) > 0 && minusY.Cmp(one) > 0 && y.Cmp(orderEight) != 0 && minusY.Cmp(orderEight) != 0
}

// isSeatsSignature leaves the bound on the signature's second half to Ed25519 itself.
func isSeatsSignature(key, message, signature []byte) bool {
	return len(signature) == ed25519.SignatureSize && isSound(key) && isSound(signature[:32]) &&
		ed25519.Verify(key, message, signature)
}

func statement(hasMarks bool, matchID string, seat int32, seq int64, hash, link []byte, action string, command []byte) []byte {
	if hasMarks {
		return fmt.Appendf(nil, "turnlog move v3\n%s\n%d\n%d\n%x\n%x\n%s\n%s", matchID, seat, seq, hash, link, action, command)
	}
	return fmt.Appendf(nil, "turnlog move v1\n%s\n%d\n%d\n%x\n%s\n%s", matchID, seat, seq, hash, action, command)
}

// actionOf gives the line that stands for an entry in what its seat signs.
func actionOf(h header, s signed) (string, error) {
	if isMove := h.change == changePlayed; isMove != (s.encoding != 0) {
		return "", problem("its signature must hold a command if it is a move, and only then")
	}
	switch h.change {
	case changePlayed:
		if s.encoding == encodingJSON {
			return "play json", nil
		}
		return "play protobuf", nil
	case changeResigned:
		return "resign", nil
	case changeLeft:
		return "leave", nil
	case changeReclaimed:
		return "reclaim", nil
	case changeProposed:
		return fmt.Sprintf("propose %d %d", h.arguments[0], h.arguments[1]), nil
	case changeAnswered:
		return fmt.Sprintf("answer %d %d", h.arguments[0], h.arguments[1]), nil
	case changeVacation:
		return either(h.turnsOn, "vacation 1", "vacation 0"), nil
	case changeSeatsClosed:
		return "start", nil
	case changeRevealed:
		return "reveal", nil
	}
	return "", problem("no seat can sign an entry of its kind")
}

// checkSignature checks the entry that is to follow the chain. Its actor is nil unless it is a
// seat's own entry.
func (c *chain) checkSignature(e entry, actor *seat) error {
	h, s := e.header, e.body.signed
	switch hasKey := actor != nil && actor.key != nil; {
	case !hasKey && s == nil:
		return nil
	case !hasKey:
		return problem("it bears a seat's signature, and is not by a seat with a key")
	case s == nil:
		return problem("seat {seat} has a key, and did not sign it", h.actorSeat)
	case e.body.hasCommand:
		return problem("it holds a command beside the one that seat {seat} signed", h.actorSeat)
	}
	action, err := actionOf(h, *s)
	switch {
	case err != nil:
		return err
	case !isSeatsSignature(actor.key, statement(c.table.hasMarks, c.matchID, h.actorSeat, s.seq, s.hash, h.link, action, s.command), s.signature):
		return problem("its signature is not that of seat {seat}'s key, so the seat did not send this", h.actorSeat)
	case s.seq < max(1, h.seq-maxAge) || s.seq >= h.seq:
		return problem("seat {seat} signed it at entry {seq}, which is not one of the {number} before it", h.actorSeat, s.seq, maxAge)
	case !bytes.Equal(s.hash, c.entries[s.seq-1].hash):
		return problem("seat {seat} signed it over another entry {seq}, so history was rewritten or the seat was shown a false one", h.actorSeat, s.seq)
	case h.change == changeRevealed && s.seq != c.table.closedAt:
		return problem("seat {seat} did not give its first link over the final seats", h.actorSeat)
	case h.change == changeRevealed:
		return nil
	case s.seq < actor.lastOwn:
		return problem("seat {seat} signed it at entry {seq}, before its entry {later}, so it was replayed or held back", h.actorSeat, s.seq, actor.lastOwn)
	case s.seq < c.table.awaitedSince && !c.isAnswer(h, s.seq):
		return problem("seat {seat} signed it at entry {seq}, and play had moved on since, so it was held back", h.actorSeat, s.seq)
	}
	return nil
}

// isAnswer reports whether an entry closes a decision that was open at the named entry.
func (c *chain) isAnswer(h header, named int64) bool {
	d, isAwaited := c.last().header.decisionOf(h.actorSeat)
	return h.change == changePlayed && isAwaited && d.id <= named && !h.awaits(d)
}
