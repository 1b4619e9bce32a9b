package turnlog

import (
	"context"
	"errors"
	"fmt"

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

// look follows a match's chain as far as a receipt, and reveals each first link that is due.
func (c *Client) look(ctx context.Context, matchID string, receipt *pb.Receipt, headerBytes []byte) error {
	folders, err := seat.Folders(c.settings.seatKeys, matchID)
	if err != nil || receipt.GetSeq() == 0 {
		return err
	}
	for _, folder := range folders {
		s, err := folder.Change(func(s *seat.Seat) error {
			if err := s.Expect(receipt.Seq, receipt.Hash); err != nil || len(headerBytes) == 0 || receipt.Seq != s.Seq+1 {
				return err
			}
			return s.Follow(headerBytes)
		})
		if err == nil && receipt.Seq > s.Seq {
			_, err = c.catchUp(ctx, folder)
		}
		if err == nil {
			err = c.reveal(ctx, folder)
		}
		// The token may be an invitation's, or another seat's.
		if err != nil && failureIn(err).Code != codes.PermissionDenied {
			return err
		}
	}
	return nil
}

func (c *Client) reveal(ctx context.Context, folder seat.Folder) error {
	var request *pb.RevealLinkRequest
	_, err := folder.Change(func(s *seat.Seat) error {
		if s.RosterSeq > 0 && s.Number > 0 && s.InLobby && s.Used == 0 {
			request = &pb.RevealLinkRequest{
				MatchId:   s.MatchID,
				Seat:      s.Number,
				RequestId: fmt.Sprintf("reveal-%x", s.PublicKey()[:8]),
				Link:      s.Release(1),
				Signed:    s.Sign(s.RosterSeq, s.RosterHash, "reveal", nil).Signed(),
			}
		}
		return nil
	})
	if err != nil || request == nil {
		return err
	}
	response, err := c.RevealLink(ctx, request)
	if err == nil {
		return folder.Keep(response.Receipt)
	}
	if failureIn(err).Rule != "" {
		return nil // It has just been called off, or another call was quicker.
	}
	return err
}

// failureIn gives an empty Error if err is not that of a call.
func failureIn(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	return &Error{}
}
