// Example plays Machi Koro against the server's bot.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"turnlog"
	machikorov1 "turnlog/gen/machi_koro/v1"
	turnlogv1 "turnlog/gen/v1"
)

func main() {
	if err := play(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func play(ctx context.Context) error {
	client, err := turnlog.NewClient(os.Getenv("TURNLOG_SERVER"), os.Getenv("TURNLOG_TOKEN"))
	if err != nil {
		return err
	}
	defer client.Close()

	created, err := client.CreateMatch(ctx, &turnlogv1.CreateMatchRequest{
		Game:      "machi_koro",
		PlayerIds: []string{"p1"},
		Bots:      map[int32]turnlogv1.Bot{2: turnlogv1.Bot_BOT_STANDARD},
		Start:     true,
	})
	if err != nil {
		return err
	}
	matchID := created.Match.MatchId
	submit := func(command *turnlogv1.Command) error {
		_, err := client.Submit(ctx, &turnlogv1.SubmitRequest{MatchId: matchID, Seat: 1, Command: command})
		return err
	}

	// A command built by hand. Two dice need the Train Station, so the referee refuses it.
	err = submit(turnlog.CommandFor(&machikorov1.Roll{TwoDice: true}))
	if refusal, ok := errors.AsType[*turnlog.Error](err); ok && refusal.Reason == "RULE_REFUSED" {
		fmt.Printf("Refused by %s: %s\n", refusal.Rule, refusal.Message)
	} else if err != nil {
		return err
	}

	// The server may restart at any point: Watch resumes, and Submit retries under one id.
	watch := &turnlogv1.WatchRequest{MatchId: matchID, Seat: 1, WithViews: true, WithSentences: true}
	for message, err := range client.Watch(ctx, watch) {
		if err != nil {
			return err
		}
		view := message.GetView()
		if update := message.GetUpdate(); update != nil {
			fmt.Println(update.Header.Seq, update.Sentences)
			view = update.View
		}
		if legal := view.GetLegalCommands(); len(legal) > 0 {
			if err := submit(legal[0]); err != nil {
				return err
			}
		}
		if result := message.GetOver(); result != nil {
			fmt.Printf("Seat %d won match %s\n", result.Winners[0], matchID)
		}
	}
	return nil
}
