package turnlog

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "turnlog/gen/v1"
)

// WatchMany opens a stream that carries many watches. If it breaks or the heartbeats stop, Recv
// takes each watch on from its last result on a new one. Nothing comes of a watch once it has been
// stopped. One goroutine may send while another receives.
func (c *Client) WatchMany(ctx context.Context, options ...grpc.CallOption) (grpc.BidiStreamingClient[pb.WatchManyRequest, pb.WatchManyResponse], error) {
	watches := &openWatches{open: map[int64]*pb.WatchStart{}, wireIDs: map[int64]int64{}}
	return openTwoWay(ctx, c, c.MatchServiceClient.WatchMany, options, watches)
}

// WatchResponseOf unwraps one result of WatchMany into what Watch would have yielded.
func WatchResponseOf(result *pb.WatchResult) (*pb.WatchResponse, error) {
	if result.GetError() != nil {
		return nil, errorFrom(status.FromProto(result.GetError()))
	}
	return result.GetResponse(), nil
}

// openWatches gives each watch an id on the wire that is never used again, so a late result of a
// stopped watch cannot pass for one of its successor's.
type openWatches struct {
	open    map[int64]*pb.WatchStart // By its id on the wire: the caller's id, and where to resume.
	wireIDs map[int64]int64
	lastID  int64
}

func (w *openWatches) isSettled() bool { return len(w.open) == 0 }

func (w *openWatches) add(given *pb.WatchManyRequest) (*pb.WatchManyRequest, error) {
	started := map[int64]bool{}
	for _, start := range given.GetStart() {
		id := start.GetWatchId()
		if started[id] || (w.wireIDs[id] != 0 && !slices.Contains(given.Stop, id)) {
			return nil, ownError(codes.InvalidArgument, "INVALID_ARGUMENT", fmt.Sprintf("watch_id: %d is already in use", id), "field", "watch_id")
		}
		started[id] = true
	}
	message := &pb.WatchManyRequest{}
	for _, id := range given.GetStop() {
		message.Stop = append(message.Stop, w.end(id))
	}
	for _, start := range given.GetStart() {
		w.lastID++
		w.wireIDs[start.GetWatchId()] = w.lastID
		w.open[w.lastID] = &pb.WatchStart{WatchId: start.GetWatchId(), Request: copyOf(start.GetRequest())}
		message.Start = append(message.Start, w.start(w.lastID))
	}
	return message, nil
}

func (w *openWatches) start(wireID int64) *pb.WatchStart {
	return &pb.WatchStart{WatchId: wireID, Request: copyOf(w.open[wireID].Request)}
}

func (w *openWatches) end(callersID int64) (wireID int64) {
	wireID = w.wireIDs[callersID]
	delete(w.wireIDs, callersID)
	delete(w.open, wireID)
	return wireID
}

func (w *openWatches) replay() (messages []*pb.WatchManyRequest) {
	for group := range slices.Chunk(slices.Sorted(maps.Keys(w.open)), itemsInAMessage) {
		message := &pb.WatchManyRequest{}
		for _, wireID := range group {
			message.Start = append(message.Start, w.start(wireID))
		}
		messages = append(messages, message)
	}
	return messages
}

func (w *openWatches) take(message *pb.WatchManyResponse) (kept int, failure error) {
	results := message.Results
	message.Results = nil
	for _, result := range results {
		watch := w.open[result.WatchId]
		if watch == nil {
			continue
		}
		// One watch over the caller's limit must not make all the others start again.
		if failure := retryableFailure(result.Error); failure != nil && failureIn(failure).Reason != "RATE_LIMITED" {
			return len(message.Results), failure
		}
		if result.Error != nil || result.Response.GetOver() != nil {
			w.end(watch.WatchId)
		} else if receipt := result.Response.GetReceipt(); receipt != nil {
			watch.Request.AfterSeq, watch.Request.AfterHash = proto.Int64(receipt.Seq), receipt.Hash
		}
		result.WatchId = watch.WatchId
		message.Results = append(message.Results, result)
	}
	return len(message.Results), nil
}
