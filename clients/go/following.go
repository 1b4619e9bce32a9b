package turnlog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"

	pb "turnlog/gen/v1"
	"turnlog/internal/seat"
)

// catchUp asks for the seat's own head again, so that a history which has lost it cannot pass.
func (c *Client) catchUp(ctx context.Context, folder seat.Folder) (*seat.Seat, error) {
	known, err := folder.Read()
	for err == nil {
		after := max(known.Seq-1, 0)
		page, err := c.ListEntries(ctx, &pb.ListEntriesRequest{MatchId: known.MatchID, AfterSeq: after, PageSize: 1000})
		if err != nil {
			return nil, err
		}
		s, err := folder.Change(func(s *seat.Seat) (err error) {
			for i := 0; i < len(page.Entries) && err == nil; i++ {
				err = s.Follow(page.Entries[i].GetEntry().GetHeader())
			}
			return err
		})
		switch reached := after + int64(len(page.Entries)); {
		case err != nil:
			return nil, err
		case page.NextPageToken != "" && s.Seq > known.Seq:
			known = s
		case min(reached, s.Seq) < known.Furthest():
			return nil, s.Broken("it no longer has entry %d", known.Furthest())
		default:
			return s, nil
		}
	}
	return nil, err
}

func headersIn(message *pb.WatchResponse) [][]byte {
	if header := message.GetUpdate().GetHeaderBytes(); len(header) > 0 {
		return [][]byte{header}
	}
	return nil
}

// look follows a match's chain up to a receipt, by the headers that came with it if they reach. On
// the way it reveals each first link that is due, and keeps a receipt for the end.
func (c *Client) look(ctx context.Context, matchID string, receipt *pb.Receipt, headers [][]byte) error {
	folders, err := seat.Folders(c.settings.seatKeys, matchID)
	if err != nil || receipt.GetSeq() == 0 {
		return err
	}
	for _, folder := range folders {
		s, err := folder.Change(func(s *seat.Seat) error {
			if s.IsHandedOver {
				return nil
			}
			err, reach := s.Expect(receipt.Seq, receipt.Hash), receipt.Seq-int64(len(headers)) <= s.Seq
			for i := 0; reach && i < len(headers) && err == nil; i++ {
				err = s.Follow(headers[i])
			}
			return err
		})
		if err == nil && s.IsHandedOver {
			continue
		}
		if err == nil && receipt.Seq > s.Seq {
			s, err = c.catchUp(ctx, folder)
		}
		if err == nil && s.Roster != nil && s.Number > 0 && s.InLobby && s.Used == 0 {
			err = c.reveal(ctx, folder)
		}
		if err == nil && s.IsOver && s.ReceiptSeq < s.Seq {
			var ending *pb.GetReceiptResponse
			if ending, err = c.GetReceipt(ctx, &pb.GetReceiptRequest{MatchId: matchID, Seq: &s.Seq}); err == nil {
				err = c.keep(ctx, folder, matchID, ending.Receipt)
			}
		}
		if s != nil && slices.ContainsFunc(s.Unrecorded, func(answer *seat.Answer) bool { return !answer.IsTold }) {
			c.tellOfUnrecorded(folder, "")
		}
		if err != nil && !isShutOut(err) {
			return err
		}
	}
	return nil
}

// isShutOut holds when the token is an invitation's or another seat's, or its player has just left.
func isShutOut(err error) bool {
	code := failureIn(err).Code
	return code == codes.PermissionDenied || code == codes.Unauthenticated
}

func (c *Client) keep(ctx context.Context, folder seat.Folder, matchID string, receipt *pb.Receipt) error {
	err := c.serverKeys.Check(receipt, matchID, func() ([]*pb.PublicKey, error) {
		offered, err := c.GetPublicKeys(ctx, &pb.GetPublicKeysRequest{})
		return offered.GetKeys(), err
	})
	if err != nil {
		return err
	}
	return folder.Keep(receipt)
}

func (c *Client) reveal(ctx context.Context, folder seat.Folder) error {
	var link []byte
	s, err := folder.Change(func(s *seat.Seat) error { link = s.Release(1); return nil })
	if err != nil || s.Number == 0 {
		return err
	}
	response, err := c.RevealLink(ctx, &pb.RevealLinkRequest{
		MatchId:   s.MatchID,
		Seat:      s.Number,
		RequestId: fmt.Sprintf("reveal-%x", s.PublicKey()[:8]),
		Link:      link,
		Signed:    s.Sign(*s.Roster, "reveal", nil, link),
	})
	if err == nil {
		return c.keep(ctx, folder, s.MatchID, response.Receipt)
	}
	if failureIn(err).Rule != "" {
		return nil // The start has just been given up, or another call was quicker.
	}
	return err
}

// tellOfUnrecorded leaves an answer for the next call if the folder cannot be written.
func (c *Client) tellOfUnrecorded(folder seat.Folder, endedRequestID string) {
	var count int
	s, err := folder.Change(func(s *seat.Seat) error { count = s.NewlyUnrecorded(endedRequestID); return nil })
	for ; err == nil && count > 0; count-- {
		c.settings.linkExposed(fmt.Sprintf(
			"A move that seat %d sent in match %s is not in the record up to entry %d. The server could see its dice. It is kept in %s.",
			s.Number, s.MatchID, s.Seq, folder))
	}
}

// failureIn gives an empty Error if err is not that of a call.
func failureIn(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	return &Error{}
}
