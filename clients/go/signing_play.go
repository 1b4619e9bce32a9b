package turnlog

import (
	"context"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "turnlog/gen/v1"
)

// signingPlay stands in for the stream of a client that signs. Send returns once its commands have
// their answers, and Recv hands those out.
type signingPlay struct {
	ctx     context.Context
	client  *Client
	options []grpc.CallOption
	changed chan struct{}

	mu       sync.Mutex
	answered []*pb.PlayResponse
	end      error
}

func newSigningPlay(ctx context.Context, c *Client, options []grpc.CallOption) *signingPlay {
	return &signingPlay{ctx: ctx, client: c, options: options, changed: make(chan struct{}, 1)}
}

func (s *signingPlay) Send(message *pb.PlayRequest) error {
	s.mu.Lock()
	hasEnded := s.end != nil
	s.mu.Unlock()
	if hasEnded {
		return errors.New("turnlog: the stream has ended")
	}
	batch, err := s.client.SubmitBatch(s.ctx, &pb.SubmitBatchRequest{Requests: message.GetRequests()}, s.options...)
	s.change(func() {
		if s.end = err; err == nil {
			s.answered = append(s.answered, &pb.PlayResponse{Results: batch.Results})
		}
	})
	return err
}

func (s *signingPlay) CloseSend() error {
	s.change(func() {
		if s.end == nil {
			s.end = io.EOF
		}
	})
	return nil
}

func (s *signingPlay) change(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *signingPlay) Recv() (*pb.PlayResponse, error) {
	for {
		if next, err := s.next(); next != nil || err != nil {
			return next, err
		}
		select {
		case <-s.changed:
		case <-s.ctx.Done():
			failure := errorFrom(status.FromContextError(s.ctx.Err()))
			failure.cause = s.ctx.Err()
			return nil, failure
		}
	}
}

func (s *signingPlay) next() (next *pb.PlayResponse, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.answered) == 0 {
		return nil, s.end
	}
	next, s.answered = s.answered[0], s.answered[1:]
	return next, nil
}

func (s *signingPlay) Context() context.Context     { return s.ctx }
func (s *signingPlay) Header() (metadata.MD, error) { return nil, nil }
func (s *signingPlay) Trailer() metadata.MD         { return nil }
func (s *signingPlay) SendMsg(m any) error          { return s.Send(m.(*pb.PlayRequest)) }
func (s *signingPlay) RecvMsg(m any) error          { return receiveInto(m, s.Recv) }
