package turnlog

import (
	"context"
	"io"
	"iter"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	turnlogv1 "turnlog/gen/v1"
)

// Watch follows a match until it is over. If the connection breaks or the heartbeats stop, it
// resumes, with no update lost or repeated. An error is the last thing yielded, and leaving the
// loop ends the call.
func (c *Client) Watch(ctx context.Context, request *turnlogv1.WatchRequest) iter.Seq2[*turnlogv1.WatchResponse, error] {
	if c.settings.signs {
		request = copyOf(request)
		request.WithHeaderBytes = true
	}
	messages := resuming(ctx, c, c.MatchServiceClient.Watch, request, func(next *turnlogv1.WatchRequest, last *turnlogv1.WatchResponse) {
		if receipt := last.Receipt; receipt != nil {
			next.AfterSeq, next.AfterHash = proto.Int64(receipt.Seq), receipt.Hash
		}
	})
	if !c.settings.signs {
		return messages
	}
	return func(yield func(*turnlogv1.WatchResponse, error) bool) {
		for message, err := range messages {
			if err == nil {
				err = c.look(ctx, request.MatchId, message.Receipt, headersIn(message))
			}
			if err != nil {
				yield(nil, err)
			}
			if err != nil || !yield(message, nil) {
				return
			}
		}
	}
}

// ReadLog follows the entries of all matches, and resumes as [Client.Watch] does.
func (c *Client) ReadLog(ctx context.Context, request *turnlogv1.ReadLogRequest) iter.Seq2[*turnlogv1.ReadLogResponse, error] {
	return resuming(ctx, c, c.AuditServiceClient.ReadLog, request, func(next *turnlogv1.ReadLogRequest, last *turnlogv1.ReadLogResponse) {
		next.Cursor = last.Cursor
	})
}

// ExportRecord returns a match's whole record.
func (c *Client) ExportRecord(ctx context.Context, request *turnlogv1.ExportRecordRequest) ([]byte, error) {
	var record []byte
	err := c.retry(ctx, func() error {
		record = nil
		return receive(ctx, c.AuditServiceClient.ExportRecord, request, &heartbeats{}, func(part *turnlogv1.ExportRecordResponse) bool {
			record = append(record, part.Data...)
			return true
		})
	})
	if err != nil {
		return nil, err
	}
	return record, nil
}

type opener[Request, Response any] func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Response], error)

// receive reads one stream until it ends or falls silent, or until take returns false.
func receive[Request, Response any](ctx context.Context, open opener[Request, Response], request Request, silence *heartbeats, take func(*Response) bool) error {
	ctx, cancel := context.WithCancelCause(routed(ctx, request))
	defer cancel(nil)
	stopWaiting := silence.await(cancel)
	stream, err := open(ctx, request)
	for err == nil {
		var response *Response
		if response, err = stream.Recv(); err != nil {
			break
		}
		stopWaiting()
		silence.heard(stream)
		if !take(response) {
			return nil
		}
		stopWaiting = silence.await(cancel)
	}
	stopWaiting()
	switch {
	case err == io.EOF:
		return nil
	case context.Cause(ctx) == errSilent:
		return errSilent
	}
	return err
}

func resuming[Request proto.Message, Response any](ctx context.Context, c *Client, open opener[Request, Response], request Request, advance func(Request, *Response)) iter.Seq2[*Response, error] {
	return func(yield func(*Response, error) bool) {
		next, pauses, silence := copyOf(request), retries{client: c}, &heartbeats{}
		for {
			err := receive(ctx, open, copyOf(next), silence, func(response *Response) bool {
				pauses = retries{client: c}
				advance(next, response)
				return yield(response, nil)
			})
			if err == nil {
				return
			}
			if err := pauses.pauseAfter(ctx, err); err != nil {
				yield(nil, err)
				return
			}
		}
	}
}
