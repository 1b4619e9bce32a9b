package check

import (
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// The values of MatchStatus in log.proto.
const (
	statusLobby   = 1
	statusRunning = 2
	statusPaused  = 3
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
	changePaused      = 22
	changeResumed     = 23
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
	changeReopened    = 34
	changeVacation    = 35
	changeTimeGiven   = 36
	changeForcedMoves = 37
)

// The values of ActorKind in log.proto.
const (
	actorSeat     = 1
	actorClock    = 2
	actorBot      = 3
	actorOperator = 4
	actorForced   = 5
)

// The values of EndReason in log.proto.
const (
	endRules = iota + 1
	endResignation
	endEntryLimit
	endAborted
	endLobbyExpired
	endAbandoned
	endVoided
	endAwarded
	endGameFault
	endAgreedTie
	endAgreedCallOff
)

// The values of ProposalKind, ProposalOutcome, CallerRole and Holder in log.proto.
const (
	proposalTie, proposalCallOff, proposalTakeBack                  = 1, 2, 3
	outcomeAgreed, outcomeDeclined, outcomeWithdrawn, outcomeLapsed = 1, 2, 3, 4
	roleAdmin, roleSupport                                          = 1, 7
	holderPlayer, holderBot                                         = 1, 2
)

// Times and durations are in milliseconds. unset stands for one that a message does not have.
const unset int64 = math.MinInt64

// The members of Signed.encoding in log.proto.
const (
	encodingProtobuf = 4
	encodingJSON     = 5
)

// A header holds the fields of a Header that can be checked without a game's rules.
type header struct {
	matchID                string
	seq                    int64
	deleted                bool
	time                   time.Time
	status                 int32
	previousHash           []byte
	bodyDigest             []byte
	seed                   []byte
	noteDigest             []byte
	callerDigest           []byte
	actor                  int32
	actorSeat              int32
	awaited                []decision
	link                   []byte
	change                 protowire.Number
	now, due               int64
	callerRole             int32
	clocks                 []seatClock
	hasTime, hasResult     bool
	hasProposal, hasClosed bool
	result                 result
	proposal, closed       proposal
	offered, unmoved       []int32
	interrupted            []timeLeft
	creditFrom             int64
	awaitsReturn           bool
	returner               int32
	returnBy               int64

	created             terms
	seat                int32
	playerDigest        []byte
	entropy             []byte
	enrolment           *enrolment
	newKey              []byte
	otherSeats          []int32  // those that are dropped, forfeit too, or withheld a link
	arguments           [2]int64 // of a proposal or an answer, as its seat signs them
	bot                 int32
	resigns, gameFault  bool
	pause               pause
	downtime, timeGiven int64
	turnsOn             bool // a vacation, or forced moves
	ranks               []int32
}

type decision struct {
	seat                          int32
	id                            int64
	kind                          string
	marked, timedOut, forced      bool
	start, deadline, idleDeadline int64
}

func (d decision) isSame(other decision) bool {
	return d.seat == other.seat && d.id == other.id && d.kind == other.kind && d.marked == other.marked
}

type seatClock struct {
	bank, used, turnUsed, vacation, awayUntil  int64
	timeouts                                   int32
	suspended, timedOut, hasTurn, turnTimedOut bool
}

type timeLeft struct {
	seat int32
	left int64
}

type pause struct{ byStaff, afterRestore, wasPaused bool }

type proposal struct {
	id, toSeq           int64
	seat, kind, outcome int32
	awaited             []int32
}

func (p proposal) equals(q proposal) bool {
	return p.id == q.id && p.toSeq == q.toSeq && p.seat == q.seat && p.kind == q.kind && p.outcome == q.outcome && slices.Equal(p.awaited, q.awaited)
}

type result struct {
	reason              int32
	rule                string
	winners, ranks      []int32
	seats               []seatResult
	hasTeams, hasScores bool
}

type seatResult struct {
	seat, began, finished int32
	botPlayed             bool
}

type enrolment struct {
	key, commitment []byte
	links, protocol int32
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

	rulesVersion, engineVersion, substitute, hostSeat, proposalLimit, maxTimeouts         int32
	lobbyTimeout, idleTimeout, startTimeout, entryLimit                                   int64
	perDecision, perTurn, bank, increment, vacation                                       int64
	resignedSeats, allowedProposals                                                       []int32
	clocked, fromPosition, shuffleUnseen, diceFromServicesOnly, signedPlay, rematchOffers bool
	hasOrigin, hasJointForfeits                                                           bool
	originMatch                                                                           string
	originSeq                                                                             int64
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
	player string // the id beside it, if any
	header header
	body   body     // empty in a sealed record
	sight  []byte   // only in a sealed record
	due    []int32  // the seats whose link was due before it
	spends bool     // whether it spends one of those
	links  [][]byte // those that go into its draws, once the seats are closed
}

func (h header) decisionOf(seat int32) (_ decision, isAwaited bool) {
	for _, d := range h.awaited {
		if d.seat == seat {
			return d, true
		}
	}
	return decision{}, false
}

func (h header) awaits(d decision) bool {
	return slices.ContainsFunc(h.awaited, func(open decision) bool { return open.seat == d.seat && open.id == d.id })
}

// concerns reports whether the entry acts for a seat.
func (h header) concerns(seat int32) bool {
	return h.actorSeat == seat || h.change == changeResigned && slices.Contains(h.otherSeats, seat)
}

// plays reports whether the game's own code has a say in the entry.
func (h header) plays() bool {
	return h.change == changePlayed || h.change == changeStarted || h.change == changeResigned || h.resigns
}

func (h header) takesBack() bool { return h.closed.outcome == outcomeAgreed && h.closed.toSeq != 0 }

func (b body) drawsFromSeed() bool {
	return slices.ContainsFunc(b.draws, func(d draw) bool { return !d.scripted })
}

func (h header) over() bool { return h.status == statusEnded || h.status == statusAborted }
