// Package seat holds what a device knows of its seats: their secrets, and the chain of headers
// that each has followed. docs/reference/formats.md defines the bytes.
package seat

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "turnlog/gen/v1"
)

// Links is the length of a new hash chain.
const Links = 10_000

// Protocol is the version of signed play in which a device enrols. It still finishes matches of
// version 2.
const Protocol = 3

const keptHashes, keptRequests = 32, 16

// ErrBrokenHistory means that the server has contradicted what it showed before.
var ErrBrokenHistory = errors.New("turnlog: the server has contradicted itself")

// Hex is bytes that are stored as hex digits.
type Hex []byte

func (h Hex) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h), nil }

func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// A Seat is one key in one match. It is stored in the form that every language's client shares.
type Seat struct {
	MatchID    string `json:"match_id"`
	RequestID  string `json:"request_id"` // of the call that enrols it
	PrivateKey Hex    `json:"private_key"`
	LastLink   Hex    `json:"last_link"`
	Links      int32  `json:"links"`
	Protocol   int32  `json:"protocol"`

	Number       int32 `json:"number"` // 0 until a header shows this key in a seat, and after one shows it gone
	HostSeat     int32 `json:"host_seat"`
	EnrolledAt   int64 `json:"enrolled_at"`  // the entry that must enrol it, by the server's receipt
	LostAt       int64 `json:"lost_at"`      // the entry that took the seat from this key
	HasLeft      bool  `json:"has_left"`     // whether that was its own wish
	WasReopened  bool  `json:"was_reopened"` // or because the lobby reopened
	IsHandedOver bool  `json:"is_handed_over"`
	InLobby      bool  `json:"in_lobby"`
	IsOver       bool  `json:"is_over"`
	DecisionID   int64 `json:"decision_id"`
	MayDraw      bool  `json:"may_draw"`

	Seq        int64         `json:"seq"`
	Hashes     []Hex         `json:"hashes"`   // of the latest entries, up to the head at Seq
	Promised   map[int64]Hex `json:"promised"` // the hashes in receipts for entries beyond the head
	ReceiptSeq int64         `json:"receipt_seq"`
	Roster     *Named        `json:"roster"` // the one seats_closed entry over which the first link is ever signed

	Used       int32            `json:"used"`     // how many links are spent
	Released   int32            `json:"released"` // the number of the last that was sent
	Sent       map[string]*Sent `json:"sent"`     // by request id
	Unrecorded []*Answer        `json:"unrecorded"`
}

// New makes a key, and a chain of so many links.
func New(matchID, requestID string, links int32) *Seat {
	secrets := make([]byte, 64)
	rand.Read(secrets)
	s := blank()
	s.MatchID, s.RequestID, s.Links, s.Protocol = matchID, requestID, links, Protocol
	s.PrivateKey, s.LastLink = secrets[:32], secrets[32:]
	return s
}

// blank has what a stored seat may leave out.
func blank() *Seat {
	return &Seat{Protocol: 2, InLobby: true, Hashes: []Hex{}, Promised: map[int64]Hex{}, Sent: map[string]*Sent{}, Unrecorded: []*Answer{}}
}

// IsTakenAway reports whether this key has lost its seat, so that playing on unsigned would hide that.
func (s *Seat) IsTakenAway() bool { return s.LostAt > 0 && !s.HasLeft && !(s.WasReopened && s.InLobby) }

// PublicKey gives the key's 32 bytes.
func (s *Seat) PublicKey() []byte {
	return ed25519.NewKeyFromSeed(s.PrivateKey).Public().(ed25519.PublicKey)
}

// Enrolment gives what the server is told of the key and the chain.
func (s *Seat) Enrolment() *pb.Enrolment {
	enrolment := &pb.Enrolment{PublicKey: s.PublicKey(), Commitment: s.link(0), Links: s.Links}
	if s.Protocol == Protocol {
		enrolment.Protocol = Protocol
	}
	return enrolment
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
	if s.Number > 0 && h.GetSeatsClosed() != nil && s.Roster == nil {
		s.Roster = &Named{h.Seq, hash[:]}
	}
	var own *pb.Decision
	if i := slices.IndexFunc(h.Awaited, func(d *pb.Decision) bool { return d.Seat == s.Number }); i >= 0 {
		own = h.Awaited[i]
	}
	if s.Number > 0 && h.GetActor().GetSeat() == s.Number {
		if err := s.noteLink(h, h.GetPlayed() != nil && s.MayDraw && own.GetDecisionId() != s.DecisionID); err != nil {
			return err
		}
	}
	s.InLobby = h.Status == pb.MatchStatus_MATCH_STATUS_LOBBY
	s.IsOver = h.Status == pb.MatchStatus_MATCH_STATUS_ENDED || h.Status == pb.MatchStatus_MATCH_STATUS_ABORTED
	s.DecisionID, s.MayDraw = own.GetDecisionId(), own.GetMayDraw()
	s.Seq, s.Hashes = h.Seq, last(append(s.Hashes, hash[:]), keptHashes)
	delete(s.Promised, h.Seq)
	return nil
}

func (s *Seat) noteLink(h *pb.Header, isSpent bool) error {
	if len(h.Link) > 0 {
		if s.Used >= s.Released || !bytes.Equal(h.Link, s.link(s.Used+1)) {
			return s.Broken("entry %d holds a link that this seat did not send", h.Seq)
		}
		for i, answer := range slices.Backward(s.Unrecorded) {
			if answer.Link > s.Used && answer.AfterSeq < h.Seq {
				s.Unrecorded = slices.Delete(s.Unrecorded, i, i+1)
				break
			}
		}
	}
	if len(h.Link) > 0 || isSpent && s.Used < s.Links {
		s.Used++
	}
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
		protocol := min(max(h.GetCreated().EngineVersion, 2), Protocol)
		if s.Links > 0 && protocol != s.Protocol {
			return s.Broken("it took this key for version %d of signed play", protocol)
		}
		s.HostSeat, s.Protocol = h.GetCreated().HostSeat, protocol
	case h.GetStarted() != nil:
		inLobby := s.Number
		for _, dropped := range h.GetStarted().DroppedSeats {
			if inLobby > 0 && dropped < inLobby {
				s.Number--
			}
		}
	case s.Number != 0:
		isTaken := actor == s.Number && (s.InLobby && reseats || h.GetRekeyed() != nil || h.GetEnrolled() != nil)
		if isTaken || h.GetReopened() != nil {
			asked := slices.ContainsFunc(slices.Collect(maps.Values(s.Sent)), func(sent *Sent) bool { return sent.What[0] == "leave" })
			s.Number, s.LostAt, s.HasLeft, s.WasReopened = 0, h.Seq, asked && h.GetLeft() != nil, !isTaken
		}
	case s.LostAt > 0: // Whoever held the seat meanwhile may have moved, so a key never returns.
	case h.GetRekeyed() != nil && bytes.Equal(h.GetRekeyed().PublicKey, s.PublicKey()):
		s.Number = actor
	case enrolment != nil && bytes.Equal(enrolment.PublicKey, s.PublicKey()):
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
