package turnlog

import (
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	turnlogv1 "turnlog/gen/v1"
)

// An Error is a failed call. Get it with errors.As, and branch on Reason and Rule.
type Error struct {
	Code codes.Code
	// Reason is a name from ErrorReason without its prefix, such as "RULE_REFUSED". It is empty if
	// the server never answered.
	Reason string
	// Rule is the id of the rule that refused a command, such as "MK-10".
	Rule string
	// Message is for people, and its wording may change.
	Message  string
	Metadata map[string]string

	status *status.Status
	cause  error
}

func (e *Error) Error() string {
	if e.Rule != "" {
		return fmt.Sprintf("turnlog: %s (%s)", e.Message, e.Rule)
	}
	return fmt.Sprintf("turnlog: %s (%s)", e.Message, e.Code)
}

// GRPCStatus lets status.Code and status.FromError read the error.
func (e *Error) GRPCStatus() *status.Status { return e.status }

// Unwrap gives the context's error, if the call ended because its context did.
func (e *Error) Unwrap() error { return e.cause }

// Retryable reports whether the same request, with the same id, can succeed after a pause.
func (e *Error) Retryable() bool {
	switch e.Code {
	case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled:
		return true // A server that is stopping cancels the calls that it has not begun.
	case codes.ResourceExhausted:
		return e.Reason != "" // Without one it is gRPC's own: the message is too large.
	}
	return false
}

// ResponseOf unwraps one result of SubmitBatch or Play into what Submit would have returned.
func ResponseOf(result *turnlogv1.SubmitResult) (*turnlogv1.SubmitResponse, error) {
	if result.GetError() != nil {
		return nil, errorFrom(status.FromProto(result.GetError()))
	}
	return result.GetResponse(), nil
}

// statusOf calls every broken connection Unavailable. Some show as Internal or Unknown, but so does
// a request that cannot be serialised, which no retry would mend.
func statusOf(err error) *status.Status {
	s := status.Convert(err)
	vague := (s.Code() == codes.Internal || s.Code() == codes.Unknown) && len(s.Details()) == 0
	if vague && !strings.Contains(s.Message(), "error while marshaling") {
		return status.New(codes.Unavailable, s.Message())
	}
	return s
}

func errorFrom(s *status.Status) *Error {
	e := &Error{Code: s.Code(), Message: s.Message(), status: s}
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			e.Reason, e.Metadata, e.Rule = info.Reason, info.Metadata, info.Metadata["rule"]
		}
	}
	return e
}
