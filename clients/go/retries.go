package turnlog

import (
	"context"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/connectivity"
)

// retries makes growing pauses, with jitter, through one spell of failures.
type retries struct {
	client  *Client
	since   time.Time
	longest time.Duration
}

// pauseAfter waits for the next attempt, or returns the error to give up with.
func (r *retries) pauseAfter(ctx context.Context, err error) error {
	failure := errorFrom(statusOf(err))
	if r.since.IsZero() {
		r.since, r.longest = time.Now(), 50*time.Millisecond
	}
	if !failure.Retryable() {
		return failure
	}
	if time.Since(r.since) < r.client.settings.retryFor && r.client.conn.GetState() != connectivity.Shutdown {
		r.longest = min(2*r.longest, time.Second)
		select {
		case <-time.After(r.longest/2 + rand.N(r.longest/2)):
			return nil
		case <-ctx.Done():
		}
	}
	failure.cause = ctx.Err()
	return failure
}

func (c *Client) retry(ctx context.Context, attempt func() error) error {
	pauses := retries{client: c}
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if err := pauses.pauseAfter(ctx, err); err != nil {
			return err
		}
	}
}
