package check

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

type example struct {
	Why, Action, Label                         string
	Seat                                       int32
	Seq                                        int64
	Hash, Command, Bytes, Signature, Key, Link hexBytes
	PublicKey                                  hexBytes `json:"public_key"`
	MatchKey                                   hexBytes `json:"match_key"`
	FirstDraw                                  int64    `json:"first_draw"`
	Links                                      []hexBytes
	Faces                                      []int32
}

func TestTheSharedVectors(t *testing.T) {
	var v struct {
		MatchID   string   `json:"match_id"`
		PublicKey hexBytes `json:"public_key"`
		Chain     struct {
			Links []hexBytes `json:"from_commitment"`
		}
		Statements, Dice []example
		BadKeys          []example `json:"bad_keys"`
		BadSignatures    []example `json:"bad_signatures"`
		Match            struct{ Record []json.RawMessage }
		Match3           struct{ Record []json.RawMessage } `json:"match_3"`
		Version3         struct{ Statements []example }     `json:"version_3"`
	}
	file, err := os.ReadFile("../../tests/vectors/signed_play.json")
	if err == nil {
		err = json.Unmarshal(file, &v)
	}
	if err != nil || min(len(v.Chain.Links), len(v.Statements), len(v.Version3.Statements), len(v.Dice), len(v.BadKeys), len(v.BadSignatures)) == 0 {
		t.Fatal("the vectors cannot be read:", err)
	}
	for i, link := range v.Chain.Links[1:] {
		if !bytes.Equal(nextLinkHashesTo(v.MatchID, v.PublicKey, link), v.Chain.Links[i]) {
			t.Errorf("link %d does not lead to the one before", i+1)
		}
	}
	for _, e := range v.Statements {
		text := statement(false, v.MatchID, e.Seat, e.Seq, e.Hash, nil, e.Action, e.Command)
		if !bytes.Equal(text, e.Bytes) || !isSeatsSignature(v.PublicKey, text, e.Signature) {
			t.Errorf("the statement %q does not hold", e.Action)
		}
	}
	for _, e := range v.Version3.Statements {
		text := statement(true, v.MatchID, e.Seat, e.Seq, e.Hash, e.Link, e.Action, e.Command)
		if !bytes.Equal(text, e.Bytes) || !isSeatsSignature(v.PublicKey, text, e.Signature) {
			t.Errorf("the statement %q of version 3 does not hold", e.Action)
		}
	}
	for _, e := range v.BadKeys {
		if isSound(e.PublicKey) {
			t.Errorf("the key %x passes, and is %s", e.PublicKey, e.Why)
		}
	}
	for _, e := range v.BadSignatures {
		if isSeatsSignature(e.PublicKey, e.Bytes, e.Signature) {
			t.Errorf("a signature passes, and %s", e.Why)
		}
	}
	for _, e := range v.Dice {
		var links [][]byte
		for _, link := range e.Links {
			links = append(links, link)
		}
		key := keyWithLinks(e.MatchKey, links, e.Label == "turnlog linked dice v1")
		for i, face := range e.Faces {
			if !bytes.Equal(key, e.Key) || drawValue(key, e.FirstDraw+int64(i), 6) != face {
				t.Errorf("draw %d of %q differs", i, e.Label)
			}
		}
	}
	for _, lines := range [][]json.RawMessage{v.Match.Record, v.Match3.Record} {
		var record []byte
		for _, line := range lines {
			record = append(record, line...)
		}
		if verdict, err := Record(record, new(Evidence)); !verdict.Valid || verdict.Fairness != "chained" {
			t.Errorf("the match does not pass: %v %v", verdict.Fault, err)
		}
	}
}
