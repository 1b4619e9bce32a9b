package turnlog

import (
	"cmp"
	"context"
	"errors"
	"slices"

	spb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	pb "turnlog/gen/v1"
)

// SubmitBatch submits commands that each succeed or fail alone, and retries those with a retryable
// error. [ResponseOf] unwraps a result.
func (c *Client) SubmitBatch(ctx context.Context, request *pb.SubmitBatchRequest, options ...grpc.CallOption) (*pb.SubmitBatchResponse, error) {
	batch := withRequestIDs(request).(*pb.SubmitBatchRequest)
	if c.settings.signs {
		return c.submitEach(ctx, batch.Requests, options)
	}
	batch = &pb.SubmitBatchRequest{Requests: batch.Requests, MaxReplyBytes: cmp.Or(batch.MaxReplyBytes, maxReplyBytes)}
	whole, err := c.MatchServiceClient.SubmitBatch(ctx, batch, options...)
	if err != nil {
		return nil, err
	}
	for pauses := (retries{client: c}); ; {
		// A match's later commands go again too, since they were judged without the one that failed.
		var open []int
		var again []*pb.SubmitRequest
		held := map[string]bool{}
		for i, each := range batch.Requests[:min(len(batch.Requests), len(whole.Results))] {
			if held[each.MatchId] || retryableFailure(whole.Results[i].Error) != nil {
				held[each.MatchId] = true
				open, again = append(open, i), append(again, each)
			}
		}
		if open == nil || pauses.pauseAfter(ctx, retryableFailure(whole.Results[open[0]].Error)) != nil {
			return whole, nil
		}
		later, err := c.MatchServiceClient.SubmitBatch(ctx, &pb.SubmitBatchRequest{Requests: again, MaxReplyBytes: batch.MaxReplyBytes}, options...)
		if err != nil || len(later.Results) != len(open) {
			return whole, nil // Its results say which commands are still in doubt.
		}
		for place, i := range open {
			whole.Results[i] = later.Results[place]
		}
	}
}

// submitEach is for a client that signs. A signature names the entry before, so each command waits
// for the last one's answer.
func (c *Client) submitEach(ctx context.Context, requests []*pb.SubmitRequest, options []grpc.CallOption) (*pb.SubmitBatchResponse, error) {
	whole := &pb.SubmitBatchResponse{}
	var err error
	for _, request := range requests {
		result := &pb.SubmitResult{RequestId: request.RequestId}
		if !failureIn(err).Retryable() { // Otherwise the retries have run out.
			result.Response, err = c.Submit(ctx, request, options...)
		}
		if failure, ok := errors.AsType[*Error](err); ok {
			result.Error = failure.status.Proto()
		} else if err != nil {
			return nil, err
		}
		whole.Results = append(whole.Results, result)
	}
	return whole, nil
}

func retryableFailure(s *spb.Status) error {
	if s != nil {
		if failure := errorFrom(status.FromProto(s)); failure.Retryable() {
			return failure
		}
	}
	return nil
}

// Play opens a stream for commands of any matches, whose results come in the same order. If it
// breaks, Recv sends the unanswered commands again on a new one. One goroutine may send while
// another receives.
func (c *Client) Play(ctx context.Context, options ...grpc.CallOption) (grpc.BidiStreamingClient[pb.PlayRequest, pb.PlayResponse], error) {
	if c.settings.signs {
		return newSigningPlay(ctx, c, options), nil
	}
	return openTwoWay(ctx, c, c.MatchServiceClient.Play, options, &unanswered{})
}

type unanswered struct{ requests []*pb.SubmitRequest }

func (u *unanswered) isSettled() bool { return len(u.requests) == 0 }

func (u *unanswered) add(message *pb.PlayRequest) (*pb.PlayRequest, error) {
	message = withRequestIDs(message).(*pb.PlayRequest)
	u.requests = append(u.requests, message.Requests...)
	return message, nil
}

func (u *unanswered) replay() (messages []*pb.PlayRequest) {
	for group := range slices.Chunk(u.requests, itemsInAMessage) {
		messages = append(messages, &pb.PlayRequest{Requests: group})
	}
	return messages
}

func (u *unanswered) take(message *pb.PlayResponse) (kept int, failure error) {
	for kept < min(len(message.Results), len(u.requests)) {
		if failure = retryableFailure(message.Results[kept].Error); failure != nil {
			break
		}
		kept++
	}
	message.Results, u.requests = message.Results[:kept], u.requests[kept:]
	return kept, failure
}
