// Package turnlog is a client for turnlog, a referee for turn-based board games.
//
// The messages are in turnlog/gen/v1, and each game's own are in a package beside it.
package turnlog

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	turnlogv1 "turnlog/gen/v1"
	"turnlog/internal/seat"
)

const maxReplyBytes = 64 << 20

// A Client has one method for each RPC, and is safe for concurrent use.
//
// Each call carries the token, gets a request id if it has none, and is retried while that is safe
// and may help. It fails with an [*Error].
type Client struct {
	turnlogv1.CatalogServiceClient
	turnlogv1.MatchServiceClient
	turnlogv1.AuditServiceClient
	turnlogv1.AdminServiceClient

	conn       *grpc.ClientConn
	settings   settings
	serverKeys *seat.ServerKeys
}

type settings struct {
	credentials credentials.TransportCredentials
	plaintext   bool
	timeout     time.Duration
	retryFor    time.Duration
	signs       bool
	seatKeys    string
	serverKey   *string
	linkExposed func(string)
}

// An Option changes how a [Client] connects or retries.
type Option func(*settings)

// WithCredentials secures the connection, as with [credentials.NewTLS]. Without it, the client
// calls only this machine.
func WithCredentials(c credentials.TransportCredentials) Option {
	return func(s *settings) { s.credentials = c }
}

// WithAllowPlaintext lets the token go to another machine without TLS, on a network that you trust.
// TURNLOG_ALLOW_PLAINTEXT=true does the same.
func WithAllowPlaintext() Option { return func(s *settings) { s.plaintext = true } }

// WithTimeout bounds one attempt at a call that is not a stream. The default is 30 seconds.
func WithTimeout(d time.Duration) Option { return func(s *settings) { s.timeout = d } }

// WithRetryFor bounds the time spent on further attempts. The default is 30 seconds, and 0 means
// none. A call's context bounds all of its attempts together.
func WithRetryFor(d time.Duration) Option { return func(s *settings) { s.retryFor = d } }

// NewClient makes a client for the server at "host:port". It connects at the first call.
func NewClient(server, token string, options ...Option) (*Client, error) {
	c := &Client{settings: settings{
		plaintext:   environmentAllowsPlaintext(),
		timeout:     30 * time.Second,
		retryFor:    30 * time.Second,
		linkExposed: func(message string) { log.Print("turnlog: ", message) },
	}}
	for _, option := range options {
		option(&c.settings)
	}
	token = strings.TrimSpace(strings.TrimPrefix(token, "\uFEFF"))
	switch {
	case server == "":
		return nil, errors.New("turnlog: give the server as host:port")
	case !fitsHeader(token):
		return nil, errors.New("turnlog: the token is empty, or is not printable ASCII")
	case c.settings.credentials == nil && !c.settings.plaintext && !isThisMachine(server):
		return nil, fmt.Errorf("turnlog: %q is another machine, so the token would cross the network unencrypted. "+
			"Use WithCredentials, or WithAllowPlaintext or TURNLOG_ALLOW_PLAINTEXT=true if you trust the network", server)
	case c.settings.timeout <= 0 || c.settings.retryFor < 0:
		return nil, errors.New("turnlog: the timeout must be positive, and the time to retry not negative")
	case c.settings.signs && c.settings.seatKeys == "", c.settings.linkExposed == nil:
		return nil, errors.New("turnlog: WithSeatKeys needs a folder, and WithLinkExposed a function")
	}
	if c.settings.credentials == nil {
		c.settings.credentials = insecure.NewCredentials()
	}
	c.serverKeys = seat.PinnedKeys(c.settings.seatKeys, server)
	if c.settings.serverKey != nil {
		var err error
		if c.serverKeys, err = seat.GivenKeys(*c.settings.serverKey); err != nil {
			return nil, err
		}
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 100*time.Millisecond, time.Second
	conn, err := grpc.NewClient(server,
		grpc.WithTransportCredentials(c.settings.credentials),
		grpc.WithPerRPCCredentials(bearer(token)),
		grpc.WithUnaryInterceptor(c.invoke),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 20 * time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReplyBytes)),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
	)
	if err != nil {
		return nil, fmt.Errorf("turnlog: %w", err)
	}
	c.conn = conn
	c.CatalogServiceClient = turnlogv1.NewCatalogServiceClient(conn)
	c.MatchServiceClient = turnlogv1.NewMatchServiceClient(conn)
	c.AuditServiceClient = turnlogv1.NewAuditServiceClient(conn)
	c.AdminServiceClient = turnlogv1.NewAdminServiceClient(conn)
	return c, nil
}

// Close ends the connection, and every call that is under way.
func (c *Client) Close() error { return c.conn.Close() }

func (c *Client) invoke(ctx context.Context, method string, request, response any, conn *grpc.ClientConn, send grpc.UnaryInvoker, options ...grpc.CallOption) error {
	request = withRequestIDs(request)
	call := func() error {
		return c.retry(ctx, func() error {
			attempt, cancel := context.WithTimeout(routed(ctx, request), c.settings.timeout)
			defer cancel()
			return send(attempt, method, request, response, conn, options...)
		})
	}
	if c.settings.signs {
		return c.withSeatKeys(ctx, request, response, call)
	}
	return call()
}
