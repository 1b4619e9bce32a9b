package turnlog

import (
	"context"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	heartbeatHeader = "turnlog-heartbeat-ms"
	heartbeatGrace  = 5 * time.Second
)

var errSilent = status.Error(codes.Unavailable, "The server's heartbeats have stopped.")

// heartbeats notices that one stream has fallen silent. Pings do not show that, since a proxy
// answers them itself whatever has become of the node.
type heartbeats struct {
	limit time.Duration // Zero before the first message, and for Play, which has no heartbeats.
}

// heard notes a message. The limit that its call's headers give also holds for the next attempt.
func (h *heartbeats) heard(stream grpc.ClientStream) {
	h.limit = 0
	header, _ := stream.Header()
	for _, value := range header.Get(heartbeatHeader) {
		if ms, err := strconv.ParseUint(value, 10, 32); err == nil {
			h.limit = 2*time.Duration(ms)*time.Millisecond + heartbeatGrace
		}
	}
}

// await cancels the call, unless stop is called in time or no interval is known.
func (h *heartbeats) await(cancel context.CancelCauseFunc) (stop func() bool) {
	if h.limit == 0 {
		return func() bool { return false }
	}
	return time.AfterFunc(h.limit, func() { cancel(errSilent) }).Stop
}
