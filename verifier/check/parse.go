package check

import "time"

func parseHeader(data []byte) (header, error) {
	m := parseMessage(data)
	stamp := m.message(3)
	change, details := m.oneof(changePlayed, changeForcedMoves)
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
		now:          m.millis(3),
		due:          m.optionalMillis(8),
		callerRole:   m.int32(60),
		hasTime:      m.has(3),
		hasProposal:  m.has(40),
		hasClosed:    m.has(41),
		hasResult:    m.has(9),
		deleted:      m.has(70),
		result:       parseResult(m.message(9)),
		proposal:     parseProposal(m.message(40)),
		closed:       parseProposal(m.message(41)),
		offered:      m.repeatedInt32(42),
		unmoved:      m.message(44).repeatedInt32(1),
		creditFrom:   m.message(44).optionalMillis(3),
		awaitsReturn: m.has(45),
		returner:     m.message(45).int32(1),
		returnBy:     m.message(45).millis(2),
	}
	if kinds[change].ofASeat || change == changeStarted || change == changeSeatsClosed {
		h.seat = details.int32(1)
	}
	for _, d := range m.messages(6) {
		h.awaited = append(h.awaited, decision{
			seat: d.int32(1), id: d.int64(2), kind: string(d.bytes(3)), timedOut: d.bool(6), marked: d.bool(8), forced: d.bool(9),
			deadline: d.optionalMillis(4), start: d.optionalMillis(5), idleDeadline: d.optionalMillis(7),
		})
	}
	for _, c := range m.messages(7) {
		h.clocks = append(h.clocks, seatClock{
			bank: c.optionalMillis(1), timeouts: c.int32(2), vacation: c.optionalMillis(5), awayUntil: c.optionalMillis(6),
			suspended: c.has(3), used: c.message(3).millis(1), timedOut: c.message(3).bool(2),
			hasTurn: c.has(4), turnUsed: c.message(4).millis(1), turnTimedOut: c.message(4).bool(2),
		})
	}
	for _, each := range m.message(44).messages(2) {
		h.interrupted = append(h.interrupted, timeLeft{each.int32(1), each.millis(2)})
	}
	switch change {
	case changeCreated:
		h.created = parseTerms(details)
	case changeLeft:
		h.bot, h.resigns = details.int32(2), details.bool(3)
	case changeBotSeated:
		h.bot = details.int32(2)
	case changePaused:
		h.pause = pause{details.bool(1), details.bool(2), details.bool(3)}
	case changeResumed:
		h.pause.afterRestore = details.bool(1)
	case changeCredited:
		h.downtime = details.millis(1)
	case changeVacation, changeForcedMoves:
		h.turnsOn = details.bool(2)
	case changeTimeGiven:
		h.timeGiven = details.millis(2)
	case changeRuled:
		h.ranks = details.repeatedInt32(1)
	case changeReopened:
		h.otherSeats = details.repeatedInt32(1)
	case changeAborted:
		h.gameFault, h.otherSeats = details.bool(1), details.repeatedInt32(2)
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
	case changeStarted, changeSeatsClosed, changeResigned:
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

func parseEnrolment(m message) *enrolment {
	return &enrolment{m.bytes(1), m.bytes(2), m.int32(3), m.int32(4)}
}

func parseTerms(m message) terms {
	clock := m.message(9)
	return terms{
		game:                 string(m.bytes(1)),
		rulesVersion:         m.int32(2),
		engineVersion:        m.int32(3),
		seats:                m.int32(4),
		seedCommitment:       m.bytes(6),
		scripted:             m.bool(7),
		fromPosition:         m.bool(8),
		clocked:              m.has(9),
		perDecision:          clock.millis(1),
		perTurn:              clock.millis(5),
		vacation:             clock.millis(6),
		bank:                 clock.millis(2),
		increment:            clock.millis(3),
		maxTimeouts:          clock.int32(4),
		substitute:           m.int32(10),
		lobbyTimeout:         m.millis(11),
		idleTimeout:          m.millis(12),
		entryLimit:           m.int64(13),
		labelDigests:         m.repeatedBytes(14),
		hasOrigin:            m.has(15),
		originMatch:          string(m.message(15).bytes(1)),
		originSeq:            m.message(15).int64(2),
		resignedSeats:        m.repeatedInt32(16),
		hostSeat:             m.int32(17),
		allowedProposals:     m.repeatedInt32(18),
		proposalLimit:        m.int32(19),
		diceFromServicesOnly: m.bool(20),
		shuffleUnseen:        m.bool(21),
		hasJointForfeits:     m.has(22),
		signedPlay:           m.bool(23),
		rematchOffers:        m.bool(25),
		startTimeout:         m.optionalMillis(24),
	}
}

func parseProposal(m message) proposal {
	return proposal{id: m.int64(1), seat: m.int32(2), kind: m.int32(3), toSeq: m.int64(4), awaited: m.repeatedInt32(5), outcome: m.int32(6)}
}

func parseResult(m message) result {
	r := result{reason: m.int32(1), rule: string(m.bytes(2)), winners: m.repeatedInt32(3), ranks: m.repeatedInt32(4)}
	r.hasTeams, r.hasScores = m.has(6), m.repeatedInt32(7) != nil
	for _, s := range m.messages(5) {
		r.seats = append(r.seats, seatResult{s.int32(1), s.int32(2), s.int32(3), s.bool(4)})
	}
	return r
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
		b.draws = append(b.draws, draw{sides: d.int32(1), value: d.int32(2), seat: d.int32(3), scripted: d.bool(4)})
	}
	b.hasCommand = m.has(3)
	if s := m.message(30); m.has(30) {
		b.signed = &signed{seq: s.int64(1), hash: s.bytes(2), signature: s.bytes(3)}
		b.signed.encoding, b.signed.command = s.oneofBytes(encodingProtobuf, encodingJSON)
	}
	return b, *m.err
}
