package seat

import (
	"encoding/hex"
	"encoding/json"
)

// olderFile is where version 1.1 of this client kept a seat.
const olderFile = "state.json"

// fromOlder reads that file, whose names are the fields' own and whose bytes are in base64.
func fromOlder(data []byte) (*Seat, error) {
	var o struct {
		MatchID, RequestID                                         string
		PrivateKey, LastLink, RosterHash                           []byte
		Links, Number, HostSeat, Used, Released                    int32
		EnrolledAt, LostAt, DecisionID, Seq, ReceiptSeq, RosterSeq int64
		HasLeft, InLobby                                           bool
		Hashes                                                     [][]byte
		Promised                                                   map[int64][]byte
		Sent                                                       []struct {
			RequestID, Action        string
			Command, Hash, Signature []byte
			Seq                      int64
			Link                     int32
		}
	}
	err, s := json.Unmarshal(data, &o), blank()
	s.MatchID, s.RequestID, s.PrivateKey, s.LastLink, s.Links = o.MatchID, o.RequestID, o.PrivateKey, o.LastLink, o.Links
	s.Number, s.HostSeat, s.EnrolledAt, s.LostAt, s.HasLeft = o.Number, o.HostSeat, o.EnrolledAt, o.LostAt, o.HasLeft
	s.InLobby, s.DecisionID, s.Seq, s.ReceiptSeq, s.Used, s.Released = o.InLobby, o.DecisionID, o.Seq, o.ReceiptSeq, o.Used, o.Released
	if o.RosterSeq > 0 {
		s.Roster = &Named{o.RosterSeq, o.RosterHash}
	}
	for _, hash := range o.Hashes {
		s.Hashes = append(s.Hashes, hash)
	}
	for seq, hash := range o.Promised {
		s.Promised[seq] = hash
	}
	for _, each := range o.Sent {
		signed := stored(signedOf(Named{each.Seq, each.Hash}, each.Signature, each.Command))
		s.Sent[each.RequestID] = &Sent{What: [2]string{each.Action, hex.EncodeToString(each.Command)}, Signed: signed, Link: each.Link}
	}
	return s, err
}
