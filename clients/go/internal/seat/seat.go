// Package seat holds what a device knows of its seats: their secrets, and the chain of headers
// that each has followed. docs/reference/formats.md defines the bytes.
package seat

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "turnlog/gen/v1"
)

// Links is the length of a new hash chain.
const Links = 10_000

const keptHashes, keptRequests = 32, 16

// ErrBrokenHistory means that the server has contradicted what it showed before.
var ErrBrokenHistory = errors.New("turnlog: the server has contradicted itself")

// A Seat is one key in one match.
type Seat struct {
	MatchID    string
	RequestID  string // of the call that enrols it
	PrivateKey []byte
	LastLink   []byte
	Links      int32

	Number     int32 // 0 until a header shows this key in a seat, and after one shows it gone
	HostSeat   int32
	EnrolledAt int64 // the entry that must enrol it, by the server's receipt
	LostAt     int64 // the entry that took the seat from this key
	HasLeft    bool  // whether that was its own wish
	InLobby    bool
	DecisionID int64

	Seq        int64
	Hashes     [][]byte         // of the latest entries, up to the head at Seq
	Promised   map[int64][]byte // the hashes in receipts for entries beyond the head
	ReceiptSeq int64
	RosterSeq  int64 // the one seats_closed entry over which the first link is ever signed
	RosterHash []byte

	Used, Released int32 // how many links headers have shown, and how many have been sent
	Sent           []Sent
}

// Sent is a signed request, kept so that a retry has the same signature and the same link.
type Sent struct {
	RequestID, Action        string
	Command, Hash, Signature []byte
	Seq                      int64
	Link                     int32
}

// New makes a key, and a chain of so many links.
func New(matchID, requestID string, links int32) *Seat {
	secrets := make([]byte, 64)
	rand.Read(secrets)
	return &Seat{MatchID: matchID, RequestID: requestID, PrivateKey: secrets[:32], LastLink: secrets[32:], Links: links}
}

// PublicKey gives the key's 32 bytes.
func (s *Seat) PublicKey() []byte {
	return ed25519.NewKeyFromSeed(s.PrivateKey).Public().(ed25519.PublicKey)
}

// Enrolment gives what the server is told of the key and the chain.
func (s *Seat) Enrolment() *pb.Enrolment {
	return &pb.Enrolment{PublicKey: s.PublicKey(), Commitment: s.link(0), Links: s.Links}
}

// link gives a link by its number. Number 0 is the commitment.
func (s *Seat) link(number int32) []byte {
	var text []byte
	for _, part := range [][]byte{[]byte("turnlog link v1"), []byte(s.MatchID), s.PublicKey(), s.LastLink} {
		text = append(binary.BigEndian.AppendUint32(text, uint32(len(part))), part...)
	}
	link := text[len(text)-sha256.Size:]
	for range s.Links - number {
		before := sha256.Sum256(text)
		copy(link, before[:])
	}
	return link
}

// Release gives a link that is about to be sent.
func (s *Seat) Release(number int32) []byte {
	s.Released = max(s.Released, number)
	return s.link(number)
}

// Sign signs an action as of the named entry.
func (s *Seat) Sign(seq int64, hash []byte, action string, command []byte) Sent {
	text := fmt.Appendf(nil, "turnlog move v1\n%s\n%d\n%d\n%x\n%s\n%s", s.MatchID, s.Number, seq, hash, action, command)
	signature := ed25519.Sign(ed25519.NewKeyFromSeed(s.PrivateKey), text)
	return Sent{Action: action, Command: command, Seq: seq, Hash: hash, Signature: signature, Link: s.Used + 1}
}

// SignAtHead signs an action as of the head, and remembers it under a request's id.
func (s *Seat) SignAtHead(requestID, action string, command []byte) Sent {
	sent := s.Sign(s.Seq, s.head(), action, command)
	sent.RequestID = requestID
	s.Sent = last(append(s.Sent, sent), keptRequests)
	return sent
}

// Earlier gives the signature that this very request has had before, if any.
func (s *Seat) Earlier(requestID, action string, command []byte) (Sent, bool) {
	for _, sent := range s.Sent {
		if sent.RequestID == requestID && sent.Action == action && bytes.Equal(sent.Command, command) {
			return sent, true
		}
	}
	return Sent{}, false
}

// Signed gives it as a request carries it.
func (s Sent) Signed() *pb.Signed {
	signed := &pb.Signed{Seq: s.Seq, Hash: s.Hash, Signature: s.Signature}
	if len(s.Command) > 0 {
		signed.Encoding = &pb.Signed_Command{Command: s.Command}
	}
	return signed
}

// Expect holds the server to a hash that it has given for an entry.
func (s *Seat) Expect(seq int64, hash []byte) error {
	known, isKnown := s.Promised[seq]
	if back := s.Seq - seq; back >= 0 && back < int64(len(s.Hashes)) {
		known, isKnown = s.Hashes[int64(len(s.Hashes))-1-back], true
	}
	if isKnown && !bytes.Equal(known, hash) {
		return s.Broken("it has shown two versions of entry %d", seq)
	}
	if seq > s.Seq {
		if s.Promised == nil {
			s.Promised = map[int64][]byte{}
		}
		s.Promised[seq] = hash
	}
	return nil
}

// Furthest gives the last entry that the server has shown, or given a receipt for.
func (s *Seat) Furthest() int64 {
	furthest := s.Seq
	for seq := range s.Promised {
		furthest = max(furthest, seq)
	}
	return furthest
}

// Follow moves the head on to a header, unless it is already past it.
func (s *Seat) Follow(headerBytes []byte) error {
	h, hash := new(pb.Header), sha256.Sum256(headerBytes)
	if proto.Unmarshal(headerBytes, h) != nil {
		return s.Broken("it sent a header that cannot be read")
	}
	if err := s.Expect(h.Seq, hash[:]); err != nil || h.Seq <= s.Seq {
		return err
	}
	if h.MatchId != s.MatchID || h.Seq != s.Seq+1 || !bytes.Equal(h.PreviousHash, s.head()) {
		return s.Broken("entry %d does not follow the entry %d seen here", h.Seq, s.Seq)
	}
	if err := s.noteSeat(h); err != nil {
		return err
	}
	if h.Seq == s.EnrolledAt && s.Number == 0 {
		return s.Broken("entry %d should enrol this device's key, and does not", h.Seq)
	}
	if len(h.Link) > 0 && s.Number > 0 && h.GetActor().GetSeat() == s.Number {
		if s.Used >= s.Released || !bytes.Equal(h.Link, s.link(s.Used+1)) {
			return s.Broken("entry %d holds a link that this seat did not send", h.Seq)
		}
		s.Used++
	}
	if s.Number > 0 && h.GetSeatsClosed() != nil && s.RosterSeq == 0 {
		s.RosterSeq, s.RosterHash = h.Seq, hash[:]
	}
	s.InLobby, s.DecisionID = h.Status == pb.MatchStatus_MATCH_STATUS_LOBBY, 0
	if i := slices.IndexFunc(h.Awaited, func(d *pb.Decision) bool { return d.Seat == s.Number }); i >= 0 {
		s.DecisionID = h.Awaited[i].DecisionId
	}
	s.Seq, s.Hashes = h.Seq, last(append(s.Hashes, hash[:]), keptHashes)
	delete(s.Promised, h.Seq)
	return nil
}

func (s *Seat) noteSeat(h *pb.Header) error {
	actor, enrolment := h.GetActor().GetSeat(), h.GetJoined().GetEnrolment()
	if enrolment == nil {
		enrolment = h.GetEnrolled().GetEnrolment()
	}
	reseats := h.GetJoined() != nil || h.GetLeft() != nil || h.GetReserved() != nil || h.GetBotSeated() != nil
	switch {
	case h.GetCreated() != nil:
		s.HostSeat = h.GetCreated().HostSeat
	case h.GetStarted() != nil:
		inLobby := s.Number
		for _, dropped := range h.GetStarted().DroppedSeats {
			if inLobby > 0 && dropped < inLobby {
				s.Number--
			}
		}
	case s.Number != 0:
		if actor == s.Number && (s.InLobby && reseats || h.GetRekeyed() != nil || h.GetEnrolled() != nil) {
			asked := slices.ContainsFunc(s.Sent, func(sent Sent) bool { return sent.Action == "leave" })
			s.Number, s.LostAt, s.HasLeft = 0, h.Seq, asked && h.GetLeft() != nil
		}
	case h.GetRekeyed() != nil && bytes.Equal(h.GetRekeyed().PublicKey, s.PublicKey()):
		s.Number, s.LostAt = actor, 0
	case enrolment != nil && s.LostAt == 0 && bytes.Equal(enrolment.PublicKey, s.PublicKey()):
		if !proto.Equal(enrolment, s.Enrolment()) {
			return s.Broken("entry %d enrols this key with another chain", h.Seq)
		}
		s.Number = actor
	}
	return nil
}

// Broken gives an ErrBrokenHistory that says how.
func (s *Seat) Broken(format string, values ...any) error {
	return fmt.Errorf("%w in match %s: %s. Keep your receipts", ErrBrokenHistory, s.MatchID, fmt.Sprintf(format, values...))
}

func (s *Seat) head() []byte {
	if len(s.Hashes) == 0 {
		return nil
	}
	return s.Hashes[len(s.Hashes)-1]
}

func last[T any](items []T, most int) []T { return items[max(0, len(items)-most):] }
