package turnlog

import (
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"slices"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "turnlog/gen/v1"
	"turnlog/internal/seat"
)

const linkNeeded, linkUnwanted = "GEN-35", "GEN-36"

// A seatRequest is the client's own copy of a request that a seat may make.
type seatRequest interface {
	proto.Message
	GetMatchId() string
	GetRequestId() string
}

// withSeatKeys does what a signing client does around a call. send fills in the response.
func (c *Client) withSeatKeys(ctx context.Context, request, response any, send func() error) (err error) {
	receipt := func() *pb.Receipt { return response.(interface{ GetReceipt() *pb.Receipt }).GetReceipt() }
	switch r := request.(type) {
	case interface{ GetEnrolment() *pb.Enrolment }:
		if r.GetEnrolment() == nil {
			return c.enrol(ctx, request.(seatRequest), send, receipt)
		}
		return send()
	case *pb.RevealLinkRequest:
		return send()
	case interface{ GetSigned() *pb.Signed }:
		if r.GetSigned() != nil {
			return send()
		}
		err = c.signAndSend(ctx, request.(seatRequest), response, send, receipt)
	default:
		err = send()
	}
	switch request.(type) {
	case *pb.GetMatchRequest, *pb.GetViewRequest, *pb.StartMatchRequest:
		if err == nil {
			return c.look(ctx, request.(interface{ GetMatchId() string }).GetMatchId(), receipt(), nil)
		}
	}
	return err
}

func (c *Client) enrol(ctx context.Context, request seatRequest, send func() error, receipt func() *pb.Receipt) error {
	folders, err := seat.Folders(c.settings.seatKeys, request.GetMatchId())
	if err != nil {
		return err
	}
	var folder seat.Folder
	s := seat.New(request.GetMatchId(), request.GetRequestId(), seat.Links)
	for _, each := range folders {
		if earlier, err := each.Read(); err == nil && earlier.RequestID == s.RequestID {
			folder, s = each, earlier
		}
	}
	isNew := folder == ""
	if isNew {
		if folder, err = seat.Add(c.settings.seatKeys, s); err != nil {
			return err
		}
	}
	setField(request, "enrolment", s.Enrolment())
	if err := send(); err != nil {
		refusals := []codes.Code{codes.FailedPrecondition, codes.InvalidArgument, codes.NotFound, codes.PermissionDenied}
		if isNew && slices.Contains(refusals, failureIn(err).Code) {
			os.RemoveAll(string(folder))
		}
		return err
	}
	if err := c.keep(ctx, folder, s.MatchID, receipt()); err != nil {
		return err
	}
	_, err = folder.Change(func(s *seat.Seat) error {
		if s.EnrolledAt = receipt().Seq; s.Seq >= s.EnrolledAt && s.Number == 0 && s.LostAt == 0 {
			return s.Broken("entry %d does not enrol this device's key", s.EnrolledAt)
		}
		return nil
	})
	return err
}

func (c *Client) signAndSend(ctx context.Context, request seatRequest, response any, send func() error, receipt func() *pb.Receipt) error {
	if isFound, err := c.nameSeat(ctx, request); err != nil {
		return err
	} else if !isFound {
		return send()
	}
	move, isMove := request.(*pb.SubmitRequest)
	if err := c.catchUpTo(ctx, request.GetMatchId(), move.GetCommand().GetOfferedFor().GetSeq()); err != nil {
		return err
	}
	folder, number, err := c.signerOf(request)
	if err != nil {
		return err
	}
	if folder == "" {
		return send()
	}
	if r, ok := request.(*pb.ProposeRequest); ok && r.Kind == pb.ProposalKind_PROPOSAL_KIND_TAKE_BACK && r.ToSeq == 0 {
		looked, err := c.GetView(ctx, &pb.GetViewRequest{MatchId: r.MatchId, Seat: number})
		if err != nil {
			return err
		}
		choices := append([]int64{looked.GetView().GetSeq()}, looked.GetView().GetTakeBackSeqs()...)
		r.ToSeq = choices[len(choices)-1]
	}
	action, command := actionOf(request)
	if action == "" {
		return send() // The server says what is wrong with it.
	}
	s, err := folder.Change(func(s *seat.Seat) error { return sign(s, request, action, command) })
	if err != nil {
		return err
	}
	id := request.GetRequestId()
	deliver := func() error {
		signed, link := s.ToSend(id)
		if setField(request, "signed", signed); isMove {
			if move.SignReceipt, move.Link = true, link; command != nil {
				move.Command = nil
			}
		}
		return send()
	}
	defer c.tellOfUnrecorded(folder, id)
	refusal := deliver()
	// Only the server can say whether a command that was built by hand answers the decision.
	if rule, isNew := failureIn(refusal).Rule, false; rule == linkNeeded || rule == linkUnwanted {
		if s, err = folder.Change(func(s *seat.Seat) error { isNew = s.SignAgain(id, rule == linkNeeded); return nil }); err != nil {
			return err
		}
		if isNew {
			refusal = deliver()
		}
	}
	if refusal != nil {
		if !failureIn(refusal).Retryable() {
			if _, err := c.catchUp(ctx, folder); err != nil && !isShutOut(err) {
				return err
			}
		}
		if _, _, lost := c.signerOf(request); lost != nil {
			return lost
		}
		return refusal
	}
	if err := c.keep(ctx, folder, s.MatchID, receipt()); err != nil {
		return err
	}
	moved, _ := response.(*pb.SubmitResponse)
	return c.look(ctx, s.MatchID, receipt(), moved.GetHeaderBytes())
}

// nameSeat puts a seat in place of a request's player, since keys are kept by seat.
func (c *Client) nameSeat(ctx context.Context, request seatRequest) (isFound bool, err error) {
	named, ok := request.(interface {
		GetPlayerId() string
		GetSeat() int32
	})
	if !ok || named.GetPlayerId() == "" || named.GetSeat() != 0 {
		return true, nil
	}
	found, err := c.GetMatch(ctx, &pb.GetMatchRequest{MatchId: request.GetMatchId()})
	for _, each := range found.GetMatch().GetSeats() {
		if each.PlayerId == named.GetPlayerId() {
			message := request.ProtoReflect()
			message.Set(message.Descriptor().Fields().ByName("seat"), protoreflect.ValueOfInt32(each.Seat))
			message.Clear(message.Descriptor().Fields().ByName("player_id"))
			return true, nil
		}
	}
	return false, err
}

// sign leaves a retry with the signature and the link of the first attempt.
func sign(s *seat.Seat, request seatRequest, action string, command []byte) error {
	move, _ := request.(*pb.SubmitRequest)
	what, id := [2]string{action}, request.GetRequestId()
	if command != nil {
		unmarked := copyOf(move.Command)
		unmarked.OfferedFor = nil
		data, _ := proto.Marshal(unmarked) // The whole of it has just been marshalled.
		what[1] = hex.EncodeToString(data)
	}
	if earlier := s.Sent[id]; earlier != nil && earlier.What == what {
		return nil
	}
	if err := checkConditions(s, request); err != nil {
		return err
	}
	s.SignAtHead(id, what, command)
	if move.GetCommand().GetOfferedFor().GetDecisionId() != 0 && s.Protocol == seat.Protocol {
		s.SignAgain(id, true)
	}
	return nil
}

// catchUpTo makes no call for a command from a view, if the device has followed that far.
func (c *Client) catchUpTo(ctx context.Context, matchID string, shownSeq int64) error {
	folders, err := seat.Folders(c.settings.seatKeys, matchID)
	for _, folder := range folders {
		s, err := folder.Read()
		if err == nil && !s.IsHandedOver && (shownSeq <= 0 || shownSeq > s.Seq) {
			_, err = c.catchUp(ctx, folder)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// signerOf gives the seat whose key must sign a request, if the client has it.
func (c *Client) signerOf(request seatRequest) (signer seat.Folder, number int32, err error) {
	if r, hasSeat := request.(interface{ GetSeat() int32 }); hasSeat {
		folder, s, err := c.holderOf(request.GetMatchId(), r.GetSeat())
		if folder == "" {
			return "", 0, err
		}
		if s.IsHandedOver {
			return "", 0, keyRefusal("This seat was handed to another device. Play on there.")
		}
		return folder, s.Number, nil
	}
	folders, err := seat.Folders(c.settings.seatKeys, request.GetMatchId())
	for _, folder := range folders {
		if s, err := folder.Read(); err != nil {
			return "", 0, err
		} else if s.Number > 0 && s.Number == s.HostSeat {
			return folder, s.Number, nil
		}
	}
	return "", 0, err
}

// holderOf gives the seat with that number, or the only one if it is 0, or none if it never had a key.
func (c *Client) holderOf(matchID string, number int32) (holder seat.Folder, held *seat.Seat, err error) {
	var lostAt int64
	folders, err := seat.Folders(c.settings.seatKeys, matchID)
	for _, folder := range folders {
		s, err := folder.Read()
		if err != nil {
			return "", nil, err
		}
		if s.IsTakenAway() {
			lostAt = max(lostAt, s.LostAt)
		}
		if s.Number <= 0 || number != 0 && number != s.Number {
			continue
		}
		if holder != "" {
			message := "seat: is required, since this client has the keys of several seats."
			return "", nil, ownError(codes.InvalidArgument, "INVALID_ARGUMENT", message, "field", "seat")
		}
		holder, held = folder, s
	}
	if holder == "" && lostAt > 0 {
		err = keyRefusal(fmt.Sprintf("Entry %d took the seat from this device's key.", lostAt))
	}
	return holder, held, err
}

func keyRefusal(message string) *Error {
	return ownError(codes.FailedPrecondition, "RULE_REFUSED", message, "rule", "GEN-32")
}

func actionOf(request seatRequest) (action string, command []byte) {
	switch r := request.(type) {
	case *pb.SubmitRequest:
		if r.Command.GetResign() != nil {
			return "resign", nil
		}
		if command, err := proto.Marshal(r.Command); err == nil && len(command) > 0 {
			return seat.Play, command
		}
	case *pb.ProposeRequest:
		return fmt.Sprintf("propose %d %d", r.Kind, r.ToSeq), nil
	case *pb.AnswerProposalRequest:
		if r.Accept {
			return fmt.Sprintf("answer %d 1", r.ProposalId), nil
		}
		return fmt.Sprintf("answer %d 0", r.ProposalId), nil
	case *pb.LeaveMatchRequest:
		return "leave", nil
	case *pb.SetVacationRequest:
		if r.Away {
			return "vacation 1", nil
		}
		return "vacation 0", nil
	case *pb.ReclaimSeatRequest:
		return "reclaim", nil
	case *pb.StartMatchRequest:
		return "start", nil
	}
	return "", nil
}

// checkConditions checks what no signature covers, since the server cannot be trusted to.
func checkConditions(s *seat.Seat, request seatRequest) error {
	switch r := request.(type) {
	case *pb.LeaveMatchRequest:
		if (r.OnlyInLobby || !r.DuringPlay) && !s.InLobby {
			return ownError(codes.FailedPrecondition, "RULE_REFUSED", "The match has started, so you are still in it. To leave, set during_play.", "rule", "GEN-10")
		}
	case *pb.SubmitRequest:
		if r.ExpectedSeq != nil && *r.ExpectedSeq != s.Seq {
			message := fmt.Sprintf("The match is at entry %d, not %d. Look again.", s.Seq, *r.ExpectedSeq)
			return ownError(codes.Aborted, "STALE_SEQ", message, "seq", fmt.Sprint(s.Seq))
		}
		isClosed := func(id int64) bool { return id != 0 && id != s.DecisionID }
		if isClosed(r.DecisionId) || isClosed(r.Command.GetOfferedFor().GetDecisionId()) {
			return ownError(codes.FailedPrecondition, "RULE_REFUSED", "Too late: that decision is no longer open.", "rule", "GEN-3")
		}
	}
	return nil
}

func setField(request proto.Message, name protoreflect.Name, value proto.Message) {
	message := request.ProtoReflect()
	message.Set(message.Descriptor().Fields().ByName(name), protoreflect.ValueOfMessage(value.ProtoReflect()))
}

// ownError is the error that an honest server would give.
func ownError(code codes.Code, reason, message, key, value string) *Error {
	s, _ := status.New(code, message).WithDetails(&errdetails.ErrorInfo{Reason: reason, Metadata: map[string]string{key: value}})
	return errorFrom(s)
}
