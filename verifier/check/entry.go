package check

import (
	"cmp"
	"slices"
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
	changePlayed      = 14
	changeCreated     = 15
	changeJoined      = 16
	changeLeft        = 17
	changeReserved    = 18
	changeBotSeated   = 19
	changeStarted     = 20
	changeResigned    = 21
	changeCredited    = 24
	changeAborted     = 25
	changeRuled       = 26
	changeProposed    = 27
	changeAnswered    = 28
	changeReclaimed   = 29
	changeEnrolled    = 30
	changeSeatsClosed = 31
	changeRevealed    = 32
	changeRekeyed     = 33
)

// The values of ActorKind in log.proto.
const (
	actorSeat     = 1
	actorClock    = 2
	actorBot      = 3
	actorOperator = 4
)

// The members of Signed.encoding in log.proto.
const (
	encodingProtobuf = 4
	encodingJSON     = 5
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
	actor        int32
	actorSeat    int32
	awaited      []decision // sorted
	link         []byte
	change       protowire.Number

	created      terms
	seat         int32
	playerDigest []byte
	entropy      []byte
	enrolment    *enrolment
	newKey       []byte
	otherSeats   []int32  // those that are dropped, forfeit too, or withheld a link
	arguments    [2]int64 // of a proposal or an answer, as its seat signs them
}

type decision struct {
	seat int32
	id   int64
}

type enrolment struct {
	key, commitment []byte
	links           int32
}

type signed struct {
	seq                      int64
	hash, signature, command []byte
	encoding                 protowire.Number // 0 if it has no command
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
	hasCommand  bool
	signed      *signed
}

type draw struct {
	sides, value, seat int32
	scripted           bool
}

type entry struct {
	hash   []byte
	header header
	body   body     // empty in a sealed record
	sight  []byte   // only in a sealed record
	links  [][]byte // those that go into its draws, once the seats are closed
}

func (h header) decisionOf(seat int32) (id int64, isAwaited bool) {
	for _, d := range h.awaited {
		if d.seat == seat {
			return d.id, true
		}
	}
	return 0, false
}

func (b body) drawsFromSeed() bool {
	return slices.ContainsFunc(b.draws, func(d draw) bool { return !d.scripted })
}

func (h header) over() bool { return h.status == statusEnded || h.status == statusAborted }

func parseHeader(data []byte) (header, error) {
	m := parseMessage(data)
	stamp := m.message(3)
	change, details := m.oneof(changePlayed, changeRekeyed)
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
		actor:        m.message(4).int32(1),
		actorSeat:    m.message(4).int32(2),
		link:         m.bytes(43),
		change:       change,
		seat:         details.int32(1), // Every change that has a seat has it there.
	}
	for _, item := range m.repeatedBytes(6) {
		d := m.parse(item)
		h.awaited = append(h.awaited, decision{d.int32(1), d.int64(2)})
	}
	slices.SortFunc(h.awaited, func(a, b decision) int { return cmp.Or(cmp.Compare(a.seat, b.seat), cmp.Compare(a.id, b.id)) })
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
		h.playerDigest, h.entropy = details.bytes(2), details.bytes(3)
		if details.has(4) {
			h.enrolment = parseEnrolment(details.message(4))
		}
	case changeEnrolled:
		h.enrolment = parseEnrolment(details.message(2))
	case changeReserved:
		h.playerDigest = details.bytes(2)
	case changeRekeyed:
		h.newKey = details.bytes(2)
	case changeStarted, changeSeatsClosed, changeResigned, changeAborted:
		h.otherSeats = details.repeatedInt32(2)
	case changeProposed:
		h.arguments = [2]int64{int64(details.int32(2)), details.int64(3)}
	case changeAnswered:
		if h.arguments[0] = details.int64(2); details.bool(3) {
			h.arguments[1] = 1
		}
	}
	return h, *m.err
}

func parseEnrolment(m message) *enrolment { return &enrolment{m.bytes(1), m.bytes(2), m.int32(3)} }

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
		b.draws = append(b.draws, draw{sides: d.int32(1), value: d.int32(2), seat: d.int32(3), scripted: d.bool(4)})
	}
	b.hasCommand = m.has(3)
	if s := m.message(30); m.has(30) {
		b.signed = &signed{seq: s.int64(1), hash: s.bytes(2), signature: s.bytes(3)}
		b.signed.encoding, b.signed.command = s.oneofBytes(encodingProtobuf, encodingJSON)
	}
	return b, *m.err
}
