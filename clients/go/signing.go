package turnlog

import (
	"context"
	"errors"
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

const linkNeeded = "GEN-35"

// ErrBrokenHistory is in the error of a call at which the server contradicted what it had shown
// before. Nothing is signed on top of that. Test for it with errors.Is.
var ErrBrokenHistory = seat.ErrBrokenHistory

// WithSeatKeys makes a key and a hash chain for each seat that the client joins, and signs all that
// such a seat does: see docs/guides/signed-play.md. The folder holds the secrets and the receipts.
// Clients and processes may share it.
func WithSeatKeys(folder string) Option {
	return func(s *settings) { s.seatKeys, s.signs = folder, true }
}

// WithLinkExposed sets whom to tell that a link was sent and not used, so that the operator can
// foresee the seat's next roll. The default writes to the standard logger.
func WithLinkExposed(tell func(message string)) Option {
	return func(s *settings) { s.linkExposed = tell }
}

// NewKey makes a key on a new device, for a service to pass to ReplaceKey.
func (c *Client) NewKey(matchID string) ([]byte, error) {
	if !c.settings.signs {
		return nil, errors.New("turnlog: NewKey needs the option WithSeatKeys")
	}
	s := seat.New(matchID, "", 0)
	_, err := seat.Add(c.settings.seatKeys, s)
	return s.PublicKey(), err
}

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
			return c.enrol(request.(seatRequest), send, receipt)
		}
		return send()
	case *pb.RevealLinkRequest:
		return send()
	case interface{ GetSigned() *pb.Signed }:
		if r.GetSigned() != nil {
			return send()
		}
		err = c.signAndSend(ctx, request.(seatRequest), send, receipt)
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

func (c *Client) enrol(request seatRequest, send func() error, receipt func() *pb.Receipt) error {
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
	if err := folder.Keep(receipt()); err != nil {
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

func (c *Client) signAndSend(ctx context.Context, request seatRequest, send func() error, receipt func() *pb.Receipt) error {
	folder, number, err := c.signerOf(ctx, request)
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
	var sent seat.Sent
	s, err := folder.Change(func(s *seat.Seat) (err error) {
		var isRetry bool
		if sent, isRetry = s.Earlier(request.GetRequestId(), action, command); !isRetry {
			if err = checkConditions(s, request); err == nil {
				sent = s.SignAtHead(request.GetRequestId(), action, command)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	setField(request, "signed", sent.Signed())
	submit, isSubmit := request.(*pb.SubmitRequest)
	if !isSubmit {
		return send()
	}
	if submit.SignReceipt = true; command != nil {
		submit.Command = nil
	}
	sendAndKeep := func() error {
		if err := send(); err != nil {
			return err
		}
		return folder.Keep(receipt())
	}
	// The first link goes out only over the final seats, whatever the server asks.
	if err := sendAndKeep(); failureIn(err).Rule != linkNeeded || sent.Link == 1 || sent.Link > s.Links {
		return err
	}
	if _, err := folder.Change(func(s *seat.Seat) error { submit.Link = s.Release(sent.Link); return nil }); err != nil {
		return err
	}
	err = sendAndKeep()
	if broken := c.tellIfExposed(ctx, folder, sent.Link); broken != nil {
		return broken
	}
	return err
}

// signerOf catches up, and gives the seat whose key must sign a request, if the client has it.
func (c *Client) signerOf(ctx context.Context, request seatRequest) (signer seat.Folder, number int32, err error) {
	var lostAt int64
	folders, err := seat.Folders(c.settings.seatKeys, request.GetMatchId())
	for _, folder := range folders {
		s, err := c.catchUp(ctx, folder)
		if err != nil {
			return "", 0, err
		}
		isMeant := s.Number == s.HostSeat
		if r, hasSeat := request.(interface{ GetSeat() int32 }); hasSeat {
			isMeant = r.GetSeat() == 0 || r.GetSeat() == s.Number
			if !s.HasLeft {
				lostAt = max(lostAt, s.LostAt)
			}
		}
		if s.Number <= 0 || !isMeant {
			continue
		}
		if signer != "" {
			message := "seat: is required, since this client has the keys of several seats."
			return "", 0, ownError(codes.InvalidArgument, "INVALID_ARGUMENT", message, "field", "seat")
		}
		signer, number = folder, s.Number
	}
	if signer == "" && lostAt > 0 {
		message := fmt.Sprintf("Entry %d took the seat from this device's key, so nothing was sent.", lostAt)
		err = ownError(codes.FailedPrecondition, "RULE_REFUSED", message, "rule", "GEN-32")
	}
	return signer, number, err
}

func actionOf(request seatRequest) (action string, command []byte) {
	switch r := request.(type) {
	case *pb.SubmitRequest:
		if r.Command.GetResign() != nil {
			return "resign", nil
		}
		if command, err := proto.Marshal(r.Command); err == nil && len(command) > 0 {
			return "play protobuf", command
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
		if r.DecisionId != 0 && r.DecisionId != s.DecisionID {
			return ownError(codes.FailedPrecondition, "RULE_REFUSED", "Too late: that decision is no longer open.", "rule", "GEN-3")
		}
	}
	return nil
}

// tellIfExposed fails only for a broken history. Any other failure leaves the link not seen used.
func (c *Client) tellIfExposed(ctx context.Context, folder seat.Folder, link int32) error {
	_, failure := c.catchUp(ctx, folder)
	if s, err := folder.Read(); err == nil && s.Used < link {
		c.settings.linkExposed(fmt.Sprintf(
			"Seat %d of match %s sent link %d, and no entry up to %d has used it. The operator can foresee this seat's next roll.",
			s.Number, s.MatchID, link, s.Seq))
	}
	if errors.Is(failure, ErrBrokenHistory) {
		return failure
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
