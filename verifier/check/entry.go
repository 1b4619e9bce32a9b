package check

import (
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// The values of MatchStatus in log.proto.
const (
	statusLobby   = 1
	statusEnded   = 4
	statusAborted = 5
)

// The members of Header.change in log.proto.
const (
	changePlayed    = 14
	changeCreated   = 15
	changeJoined    = 16
	changeLeft      = 17
	changeReserved  = 18
	changeBotSeated = 19
	changeRuled     = 26
	changeReclaimed = 29
)

// A header holds the fields of a Header that can be checked without a game's rules.
type header struct {
	matchID      string
	seq          int64
	time         time.Time
	status       int32
	previousHash []byte
	bodyDigest   []byte
	seed         []byte
	noteDigest   []byte
	callerDigest []byte
	change       protowire.Number

	created      terms
	seat         int32
	playerDigest []byte
	entropy      []byte
}

// terms holds the fields of Created.
type terms struct {
	game           string
	seats          int32
	seedCommitment []byte
	scripted       bool
	labelDigests   [][]byte
}

type body struct {
	draws       []draw
	drawCount   int64
	scriptCount int32
	dice        []int32
	script      []int32
}

type draw struct {
	sides, value int32
	scripted     bool
}

type entry struct {
	hash   []byte
	header header
	body   body   // empty in a sealed record
	sight  []byte // only in a sealed record
}

func (h header) over() bool { return h.status == statusEnded || h.status == statusAborted }

func parseHeader(data []byte) (header, error) {
	m := parseMessage(data)
	stamp := m.message(3)
	change, details := m.oneof(changePlayed, changeReclaimed)
	h := header{
		matchID:      string(m.bytes(1)),
		seq:          m.int64(2),
		time:         time.Unix(stamp.int64(1), int64(stamp.int32(2))),
		status:       m.int32(5),
		previousHash: m.bytes(10),
		bodyDigest:   m.bytes(11),
		seed:         m.bytes(12),
		noteDigest:   m.bytes(13),
		callerDigest: m.bytes(61),
		change:       change,
	}
	switch change {
	case changeCreated:
		h.created = terms{
			game:           string(details.bytes(1)),
			seats:          details.int32(4),
			seedCommitment: details.bytes(6),
			scripted:       details.bool(7),
			labelDigests:   details.repeatedBytes(14),
		}
	case changeJoined:
		h.seat, h.playerDigest, h.entropy = details.int32(1), details.bytes(2), details.bytes(3)
	case changeReserved:
		h.seat, h.playerDigest = details.int32(1), details.bytes(2)
	case changeLeft, changeBotSeated:
		h.seat = details.int32(1)
	}
	return h, *m.err
}

func parseBody(data []byte) (body, error) {
	m := parseMessage(data)
	b := body{
		drawCount:   m.int64(6),
		scriptCount: m.int32(7),
		dice:        m.repeatedInt32(8),
		script:      m.message(9).repeatedInt32(2),
	}
	for _, item := range m.repeatedBytes(5) {
		d := m.parse(item)
		b.draws = append(b.draws, draw{sides: d.int32(1), value: d.int32(2), scripted: d.bool(4)})
	}
	return b, *m.err
}
