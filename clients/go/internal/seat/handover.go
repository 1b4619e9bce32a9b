package seat

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

const codePrefix, maxLinks = "seat1.", 1_000_000

// A handover is what moves a seat to another device. The server never sees it.
type handover struct {
	MatchID    string   `json:"match_id"`
	PrivateKey Hex      `json:"private_key"`
	LastLink   Hex      `json:"last_link"`
	Links      int32    `json:"links"`
	Protocol   int32    `json:"protocol"`
	Released   int32    `json:"released"`
	Seq        int64    `json:"seq"`
	Hash       Hex      `json:"hash"`
	Unrecorded []Answer `json:"unrecorded"`
}

// Code gives the text with which another device goes on.
func (s *Seat) Code() string {
	h := handover{s.MatchID, s.PrivateKey, s.LastLink, s.Links, s.Protocol, s.Released, s.Seq, s.head(), []Answer{}}
	for i, answer := range s.Unrecorded {
		h.Unrecorded = append(h.Unrecorded, *answer)
		h.Unrecorded[i].AfterSeq = s.Seq
	}
	text, _ := json.Marshal(h)
	return codePrefix + base64.RawURLEncoding.EncodeToString(text)
}

// FromCode gives a seat that has yet to follow its match, which must lead to the old device's head.
func FromCode(code string) (*Seat, error) {
	var h handover
	_, encoded, _ := strings.Cut(strings.Join(strings.Fields(code), ""), codePrefix)
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(text, &h) != nil || h.Links < 0 || h.Links > maxLinks || !isMatchID(h.MatchID) ||
		slices.ContainsFunc([]Hex{h.PrivateKey, h.LastLink, h.Hash}, func(each Hex) bool { return len(each) != 32 }) {
		return nil, errors.New("That is not a whole code from HandOver. Copy all of it again.")
	}
	s := blank()
	s.MatchID, s.PrivateKey, s.LastLink, s.Links = h.MatchID, h.PrivateKey, h.LastLink, h.Links
	s.Protocol, s.Released, s.Promised[h.Seq] = h.Protocol, h.Released, h.Hash
	for _, answer := range h.Unrecorded {
		s.Unrecorded = append(s.Unrecorded, &answer)
	}
	return s, nil
}
