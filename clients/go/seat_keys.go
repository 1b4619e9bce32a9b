package turnlog

import (
	"bytes"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"turnlog/internal/seat"
)

var errNoSeatKeys = errors.New("turnlog: this needs the option WithSeatKeys")

// ErrBrokenHistory is in the error of a call at which the server contradicted what it had shown
// before. Nothing is signed on top of that. Test for it with errors.Is.
var ErrBrokenHistory = seat.ErrBrokenHistory

// WithSeatKeys makes a key and a hash chain for each seat that the client joins, and signs all that
// such a seat does: see docs/guides/signed-play.md. The folder holds the secrets and the receipts.
// Clients and processes may share it.
func WithSeatKeys(folder string) Option {
	return func(s *settings) { s.seatKeys, s.signs = folder, true }
}

// WithServerKey names the server's public.key, to check receipts with. The default is to pin the
// key that is first seen, in the folder of seat keys.
func WithServerKey(path string) Option { return func(s *settings) { s.serverKey = &path } }

// WithLinkExposed sets whom to tell that a roll was sent and is not in the record, since the server
// could see its dice. The default writes to the standard logger.
func WithLinkExposed(tell func(message string)) Option {
	return func(s *settings) { s.linkExposed = tell }
}

// NewKey makes a key on a new device, for a service to pass to ReplaceKey.
func (c *Client) NewKey(matchID string) ([]byte, error) {
	if !c.settings.signs {
		return nil, errNoSeatKeys
	}
	s := seat.New(matchID, "", 0)
	_, err := seat.Add(c.settings.seatKeys, s)
	return s.PublicKey(), err
}

// HandOver stops this device from signing for a seat, or for its only one if number is 0. The code
// holds the seat's secrets, so never send it through the server.
func (c *Client) HandOver(matchID string, number int32) (code string, err error) {
	if !c.settings.signs {
		return "", errNoSeatKeys
	}
	folder, _, err := c.holderOf(matchID, number)
	if err != nil {
		return "", err
	}
	if folder == "" {
		return "", invalid("This device has no key for that seat. Call GetView first if it should.")
	}
	s, err := folder.Change(func(s *seat.Seat) error {
		if s.IsHandedOver = true; s.InLobby {
			return invalid("This device has not seen the match start. Call GetView once it has.")
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return s.Code(), nil
}

// TakeOver goes on with a seat from another device's code.
func (c *Client) TakeOver(code string) (matchID string, err error) {
	if !c.settings.signs {
		return "", errNoSeatKeys
	}
	s, err := seat.FromCode(code)
	if err != nil {
		return "", invalid(err.Error())
	}
	folders, err := seat.Folders(c.settings.seatKeys, s.MatchID)
	if err != nil {
		return "", err
	}
	for _, folder := range folders {
		known, err := folder.Read()
		if err != nil {
			return "", err
		}
		if bytes.Equal(known.PrivateKey, s.PrivateKey) && (known.Seq > s.Furthest() || known.Released > s.Released) {
			return "", invalid("That code is older than what this device knows of the seat.")
		}
	}
	_, err = seat.Add(c.settings.seatKeys, s)
	return s.MatchID, err
}

func invalid(message string) *Error {
	failure := errorFrom(status.New(codes.InvalidArgument, message))
	failure.Reason = "INVALID_ARGUMENT"
	return failure
}
