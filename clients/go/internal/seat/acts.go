package seat

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "turnlog/gen/v1"
)

// Play is the action of a move.
const Play = "play protobuf"

// Named is the entry that a signature names. It is stored as a pair.
type Named struct {
	Seq  int64
	Hash Hex
}

func (n Named) MarshalJSON() ([]byte, error) { return json.Marshal([]any{n.Seq, n.Hash}) }

func (n *Named) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&n.Seq, &n.Hash})
}

// Sent is a signed request, kept so that a retry has the same signature and the same link.
type Sent struct {
	What    [2]string `json:"what"` // the action, and the command without its mark
	Signed  Hex       `json:"signed"`
	Link    int32     `json:"link"` // the number of the link that was due when it was signed, or 0
	HasLink bool      `json:"has_link"`
}

// An Answer is a move that was sent with a link, and that no header has shown in the record.
type Answer struct {
	Link       int32 `json:"link"`
	DecisionID int64 `json:"decision_id"`
	Signed     Hex   `json:"signed"`
	AfterSeq   int64 `json:"after_seq"` // only a later entry can hold it
	IsTold     bool  `json:"is_told"`
}

// Sign signs an action as of the named entry.
func (s *Seat) Sign(named Named, action string, command, link []byte) *pb.Signed {
	label, covered := "v1", ""
	if s.Protocol == Protocol {
		label, covered = "v3", fmt.Sprintf("%x\n", link)
	}
	text := fmt.Appendf(nil, "turnlog move %s\n%s\n%d\n%d\n%x\n%s%s\n%s", label, s.MatchID, s.Number, named.Seq, named.Hash, covered, action, command)
	return signedOf(named, ed25519.Sign(ed25519.NewKeyFromSeed(s.PrivateKey), text), command)
}

// SignAtHead signs an action with no link, and remembers it under a request's id.
func (s *Seat) SignAtHead(requestID string, what [2]string, command []byte) {
	sent := &Sent{What: what, Signed: stored(s.Sign(Named{s.Seq, s.head()}, what[0], command, nil))}
	// The first link goes out only over the final seats, whatever the server asks.
	if what[0] == Play && (s.MayDraw || s.Protocol != Protocol) && 0 < s.Used && s.Used < s.Links {
		sent.Link = s.Used + 1
	}
	if len(s.Sent) >= keptRequests {
		byAge := func(a, b string) int { return int(s.Sent[a].message().Seq - s.Sent[b].message().Seq) }
		delete(s.Sent, slices.MinFunc(slices.Collect(maps.Keys(s.Sent)), byAge))
	}
	s.Sent[requestID] = sent
}

// SignAgain signs the same move after the same entry. It is false if there is nothing else to send.
func (s *Seat) SignAgain(requestID string, withLink bool) bool {
	sent := s.Sent[requestID]
	if sent == nil || sent.Link < 2 || sent.Link > s.Links || sent.HasLink == withLink {
		return false
	}
	var link []byte
	if withLink {
		link = s.Release(sent.Link)
	}
	first := sent.message()
	sent.Signed, sent.HasLink = stored(s.Sign(Named{first.Seq, first.Hash}, Play, first.GetCommand(), link)), withLink
	if withLink && sent.Link > s.Used {
		s.Unrecorded = append(s.Unrecorded, &Answer{Link: sent.Link, DecisionID: s.DecisionID, Signed: sent.Signed, AfterSeq: first.Seq})
	}
	return true
}

// ToSend gives what a remembered request carries.
func (s *Seat) ToSend(requestID string) (signed *pb.Signed, link []byte) {
	sent := s.Sent[requestID]
	if sent.HasLink {
		link = s.link(sent.Link)
	}
	return sent.message(), link
}

// NewlyUnrecorded counts each answer once: when its call has ended, or else when its decision has closed.
func (s *Seat) NewlyUnrecorded(endedRequestID string) (count int) {
	ended := s.Sent[endedRequestID]
	for _, answer := range s.Unrecorded {
		if !answer.IsTold && (ended != nil && isSameMove(answer.Signed, ended.Signed) || answer.DecisionID != s.DecisionID) {
			answer.IsTold = true
			count++
		}
	}
	return count
}

// isSameMove also holds for one that was signed again without its link.
func isSameMove(one, other Hex) bool {
	a, b := parsed(one), parsed(other)
	return a.Seq == b.Seq && slices.Equal(a.GetCommand(), b.GetCommand())
}

func (s *Sent) message() *pb.Signed { return parsed(s.Signed) }

func parsed(data Hex) *pb.Signed {
	signed := new(pb.Signed)
	proto.Unmarshal(data, signed) // The server refuses one that was damaged.
	return signed
}

func signedOf(named Named, signature, command []byte) *pb.Signed {
	signed := &pb.Signed{Seq: named.Seq, Hash: named.Hash, Signature: signature}
	if len(command) > 0 {
		signed.Encoding = &pb.Signed_Command{Command: command}
	}
	return signed
}

func stored(signed *pb.Signed) Hex {
	data, _ := proto.Marshal(signed) // Only text can fail, and it has none.
	return data
}
