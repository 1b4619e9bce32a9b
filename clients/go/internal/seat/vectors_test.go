package seat

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "turnlog/gen/v1"
)

type device struct {
	PrivateKey        Hex   `json:"private_key"`
	LastLink          Hex   `json:"last_link"`
	FromCommitment    []Hex `json:"from_commitment"`
	FirstLink         Hex   `json:"first_link"`
	Commitment        Hex
	Links, Seat, Used int32
}

type statement struct {
	Seat                           int32
	Seq                            int64
	Action                         string
	Hash, Command, Link, Signature Hex
}

type match struct {
	Devices  []device
	Handover string
	Record   []struct{ Header []byte }
}

func (m match) followedBy(t *testing.T, s *Seat) *Seat {
	for _, line := range m.Record[1 : len(m.Record)-1] {
		if err := s.Follow(line.Header); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestTheSharedVectors(t *testing.T) {
	var v struct {
		MatchID    string `json:"match_id"`
		PrivateKey Hex    `json:"private_key"`
		Chain      device
		LongChain  device `json:"long_chain"`
		Statements []statement
		Match      match
		Match3     match `json:"match_3"`
		Version3   struct {
			Statements []statement
			Receipts   struct {
				Keys                  []Hex
				Succession, Signature Hex
				Receipt               struct {
					Seq, Time int64
					Hash      Hex
					KeyID     string `json:"key_id"`
				}
			}
		} `json:"version_3"`
	}
	file, err := os.ReadFile("../../../../tests/vectors/signed_play.json")
	if err == nil {
		err = json.Unmarshal(file, &v)
	}
	if err != nil || min(len(v.Chain.FromCommitment), len(v.Statements), len(v.Version3.Statements), len(v.Match.Devices)) == 0 {
		t.Fatal("the vectors cannot be read:", err)
	}
	s := &Seat{MatchID: v.MatchID, PrivateKey: v.PrivateKey, LastLink: v.Chain.LastLink, Links: v.Chain.Links}
	for number, link := range v.Chain.FromCommitment {
		if !bytes.Equal(s.link(int32(number)), link) {
			t.Errorf("link %d differs", number)
		}
	}
	s.LastLink, s.Links = v.LongChain.LastLink, v.LongChain.Links
	if !bytes.Equal(s.link(0), v.LongChain.Commitment) || !bytes.Equal(s.link(1), v.LongChain.FirstLink) {
		t.Error("the long chain differs")
	}
	for protocol, statements := range map[int32][]statement{2: v.Statements, 3: v.Version3.Statements} {
		for _, e := range statements {
			s.Number, s.Protocol = e.Seat, protocol
			if !bytes.Equal(s.Sign(Named{e.Seq, e.Hash}, e.Action, e.Command, e.Link).Signature, e.Signature) {
				t.Errorf("the signature of %q differs in version %d", e.Action, protocol)
			}
		}
	}
	for protocol, m := range map[int32]match{2: v.Match, 3: v.Match3} {
		for _, d := range m.Devices {
			s := New(v.MatchID, "", d.Links)
			s.PrivateKey, s.LastLink, s.Released, s.Protocol = d.PrivateKey, d.LastLink, d.Used, protocol
			if m.followedBy(t, s); s.Number != d.Seat || s.Used != d.Used {
				t.Errorf("the device of seat %d ends in seat %d, with %d links used", d.Seat, s.Number, s.Used)
			}
		}
	}
	if s, err = FromCode(v.Match3.Handover); err != nil {
		t.Fatal(err)
	}
	if v.Match3.followedBy(t, s); s.Number != 1 || s.Used != v.Match3.Devices[2].Used || len(s.Promised) > 0 {
		t.Error("the seat that was handed over differs")
	}

	r := v.Version3.Receipts
	signature := &pb.Signature{KeyId: r.Receipt.KeyID, Value: r.Signature, Time: timestamppb.New(time.UnixMilli(r.Receipt.Time))}
	check := func(succession []byte) error {
		receipt := &pb.Receipt{MatchId: v.MatchID, Seq: r.Receipt.Seq, Hash: r.Receipt.Hash, Signature: signature}
		return (&ServerKeys{keys: []Hex{r.Keys[0]}}).Check(receipt, v.MatchID, func() ([]*pb.PublicKey, error) {
			return []*pb.PublicKey{{Value: r.Keys[1], Succession: succession}}, nil
		})
	}
	if check(r.Succession) != nil || !errors.Is(check(slices.Concat(r.Succession[:64], make([]byte, 64))), ErrBrokenHistory) {
		t.Error("a succession is misjudged")
	}
}
