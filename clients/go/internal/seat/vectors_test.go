package seat

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"
)

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.DecodeString(string(text))
	return err
}

type device struct {
	PrivateKey        hexBytes   `json:"private_key"`
	LastLink          hexBytes   `json:"last_link"`
	FromCommitment    []hexBytes `json:"from_commitment"`
	FirstLink         hexBytes   `json:"first_link"`
	Commitment        hexBytes
	Links, Seat, Used int32
}

func TestTheSharedVectors(t *testing.T) {
	var v struct {
		MatchID    string   `json:"match_id"`
		PrivateKey hexBytes `json:"private_key"`
		Chain      device
		LongChain  device `json:"long_chain"`
		Statements []struct {
			Seat                     int32
			Seq                      int64
			Action                   string
			Hash, Command, Signature hexBytes
		}
		Match struct {
			Devices []device
			Record  []struct{ Header []byte }
		}
	}
	file, err := os.ReadFile("../../../../tests/vectors/signed_play.json")
	if err == nil {
		err = json.Unmarshal(file, &v)
	}
	if err != nil || min(len(v.Chain.FromCommitment), len(v.Statements), len(v.Match.Devices)) == 0 {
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
	for _, e := range v.Statements {
		if s.Number = e.Seat; !bytes.Equal(s.Sign(e.Seq, e.Hash, e.Action, e.Command).Signature, e.Signature) {
			t.Errorf("the signature of %q differs", e.Action)
		}
	}
	for _, d := range v.Match.Devices {
		s := &Seat{MatchID: v.MatchID, PrivateKey: d.PrivateKey, LastLink: d.LastLink, Links: d.Links, Released: d.Links}
		for _, line := range v.Match.Record[1 : len(v.Match.Record)-1] {
			if err := s.Follow(line.Header); err != nil {
				t.Fatal(err)
			}
		}
		if s.Number != d.Seat || s.Used != d.Used {
			t.Errorf("the device of seat %d ends in seat %d, with %d links used", d.Seat, s.Number, s.Used)
		}
	}
}
