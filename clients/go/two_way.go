package turnlog

import (
	"context"
	"io"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// This many of the largest commands or watches still fit in one message.
const itemsInAMessage = 100

var errEndedEarly = status.Error(codes.Unavailable, "The stream ended early.")

// A ledger knows what a two-way stream still waits for, so that a new call can take the place of a
// broken one.
type ledger[Request, Response any] interface {
	isSettled() bool
	// add notes a message, and gives it as it is to be sent.
	add(*Request) (*Request, error)
	// replay gives what a new call must be told.
	replay() []*Request
	// take leaves in a message only the results to pass on. A failure calls for a new call.
	take(*Response) (kept int, failure error)
}

type twoWay[Request, Response any] struct {
	ctx  context.Context
	open func(context.Context) (grpc.BidiStreamingClient[Request, Response], error)

	// sending is held for each write, and from a break until the replay has been written.
	sending sync.Mutex

	mu       sync.Mutex
	ledger   ledger[Request, Response]
	call     grpc.BidiStreamingClient[Request, Response]
	isClosed bool
	end      error

	// The rest belongs to the goroutine that receives.
	attempt context.Context
	cancel  context.CancelCauseFunc
	pauses  retries
	silence heartbeats
	heard   int
	failure error
}

func openTwoWay[Request, Response any](ctx context.Context, c *Client, open func(context.Context, ...grpc.CallOption) (grpc.BidiStreamingClient[Request, Response], error), options []grpc.CallOption, l ledger[Request, Response]) (grpc.BidiStreamingClient[Request, Response], error) {
	t := &twoWay[Request, Response]{ctx: ctx, ledger: l, pauses: retries{client: c}}
	t.open = func(attempt context.Context) (grpc.BidiStreamingClient[Request, Response], error) {
		return open(attempt, options...)
	}
	if err := t.connect(nil); err != nil {
		return nil, err
	}
	return t, nil
}

// connect pauses after a failure, opens a call and starts the replay, or gives the error to end with.
func (t *twoWay[Request, Response]) connect(failure error) error {
	t.sending.Lock()
	var call grpc.BidiStreamingClient[Request, Response]
	for call == nil {
		if failure != nil {
			if err := t.pauses.pauseAfter(t.ctx, failure); err != nil {
				defer t.sending.Unlock()
				return t.finish(err)
			}
		}
		t.attempt, t.cancel = context.WithCancelCause(t.ctx)
		if call, failure = t.open(t.attempt); failure != nil {
			t.cancel(nil)
		}
	}
	t.mu.Lock()
	t.call, t.heard = call, 0
	replay, isClosed := t.ledger.replay(), t.isClosed
	t.mu.Unlock()
	go func() { // The server may read no more until its answers are read.
		defer t.sending.Unlock()
		for _, message := range replay {
			call.Send(message)
		}
		if isClosed {
			call.CloseSend()
		}
	}()
	return nil
}

func (t *twoWay[Request, Response]) finish(err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = err
	return err
}

// Send does not report a broken call: Recv meets the same break, and mends it.
func (t *twoWay[Request, Response]) Send(message *Request) (err error) {
	t.sending.Lock()
	defer t.sending.Unlock()
	t.mu.Lock()
	call := t.call
	if t.end != nil || t.isClosed || t.ctx.Err() != nil {
		err = io.EOF
	} else if _, err = proto.Marshal(any(message).(proto.Message)); err == nil {
		message, err = t.ledger.add(message)
	}
	t.mu.Unlock()
	if err == nil {
		call.Send(message)
	}
	return err
}

func (t *twoWay[Request, Response]) CloseSend() error {
	t.sending.Lock()
	defer t.sending.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.isClosed = true
	return t.call.CloseSend()
}

func (t *twoWay[Request, Response]) Recv() (*Response, error) {
	for t.end == nil {
		if failure := t.failure; failure != nil {
			t.cancel(nil)
			if t.failure = nil; failure == io.EOF {
				t.finish(failure)
			} else {
				t.connect(failure)
			}
		} else if message := t.read(); message != nil {
			return message, nil
		}
	}
	return nil, t.end
}

// read gives the call's next message, if that has results to pass on, and notes any failure.
func (t *twoWay[Request, Response]) read() *Response {
	stopWaiting := t.silence.await(t.cancel)
	message, err := t.call.Recv()
	stopWaiting()
	t.mu.Lock()
	defer t.mu.Unlock()
	switch t.failure = err; {
	case err == io.EOF && !(t.isClosed && t.ledger.isSettled()):
		t.failure = errEndedEarly
	case err != nil && context.Cause(t.attempt) == errSilent:
		t.failure = errSilent
	}
	if err != nil {
		return nil
	}
	t.silence.heard(t.call)
	kept, failure := t.ledger.take(message)
	// The first heartbeat comes at once, and so shows nothing.
	if t.heard++; kept > 0 || (failure == nil && t.heard > 1) {
		t.pauses = retries{client: t.pauses.client}
	}
	if t.failure = failure; kept == 0 {
		return nil
	}
	return message
}

func (t *twoWay[Request, Response]) current() grpc.ClientStream {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.call
}

func (t *twoWay[Request, Response]) Context() context.Context     { return t.ctx }
func (t *twoWay[Request, Response]) Header() (metadata.MD, error) { return t.current().Header() }
func (t *twoWay[Request, Response]) Trailer() metadata.MD         { return t.current().Trailer() }
func (t *twoWay[Request, Response]) SendMsg(m any) error          { return t.Send(m.(*Request)) }
func (t *twoWay[Request, Response]) RecvMsg(m any) error          { return receiveInto(m, t.Recv) }

func receiveInto[Response any](m any, receive func() (*Response, error)) error {
	message, err := receive()
	if err == nil {
		proto.Reset(m.(proto.Message))
		proto.Merge(m.(proto.Message), any(message).(proto.Message))
	}
	return err
}
