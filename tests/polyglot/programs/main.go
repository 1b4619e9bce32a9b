// The Go side of test_clients.py, test_signing_clients.py and test_table.py.
package main

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/grpc/credentials"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"turnlog"
	pb "turnlog/gen/v1"
)

var ctx = context.Background()

func main() {
	if matchID := os.Getenv("MATCH"); matchID != "" {
		sit(matchID)
	} else if os.Getenv("SEAT_KEYS") != "" {
		obey()
	} else if matches := strings.Fields(os.Getenv("MATCHES")); len(matches) > 0 {
		streams(matches[0], matches[1])
	} else {
		tour()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func failure(_ any, err error) *turnlog.Error {
	typed, _ := errors.AsType[*turnlog.Error](err)
	return typed
}

func connect(options ...turnlog.Option) *turnlog.Client {
	return must(turnlog.NewClient(os.Getenv("TURNLOG_SERVER"), os.Getenv("TURNLOG_TOKEN"), options...))
}

func sit(matchID string) {
	client := connect()
	for message, err := range client.Watch(ctx, &pb.WatchRequest{MatchId: matchID, AfterSeq: proto.Int64(0), WithViews: true}) {
		view := must(message, err).GetUpdate().GetView()
		if slices.ContainsFunc(view.GetAwaited(), func(decision *pb.Decision) bool { return decision.Seat == view.Seat }) {
			move := &pb.SubmitRequest{MatchId: matchID, Command: view.LegalCommands[0]}
			fmt.Println(must(client.Submit(ctx, move)).Receipt.Seq)
		}
	}
}

// move gives the nth move of a match in which each seat rolls and buys nothing.
func move(matchID string, n int) *pb.SubmitRequest {
	kind := []string{"roll", "buyNothing"}[n%2]
	request := &pb.SubmitRequest{MatchId: matchID, Seat: int32(n/2%2 + 1), Command: &pb.Command{}}
	must(0, protojson.Unmarshal([]byte(`{"machiKoro": {"`+kind+`": {}}}`), request.Command))
	return request
}

func outcomes(results []*pb.SubmitResult) (words []any) {
	for _, result := range results {
		if response, err := turnlog.ResponseOf(result); err == nil {
			words = append(words, response.Receipt.Seq)
		} else {
			words = append(words, failure(nil, err).Reason)
		}
	}
	return words
}

func playAll(client *turnlog.Client, requests []*pb.SubmitRequest) (results []*pb.SubmitResult, err error) {
	stream := must(client.Play(ctx))
	go func() {
		for _, request := range requests {
			stream.Send(&pb.PlayRequest{Requests: []*pb.SubmitRequest{request}})
		}
		stream.CloseSend()
	}()
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return results, nil
		} else if err != nil {
			return nil, err
		}
		results = append(results, response.Results...)
	}
}

func streams(a, b string) {
	client := connect()
	batch := &pb.SubmitBatchRequest{}
	for n := range 4 {
		batch.Requests = append(batch.Requests, move(a, n), move(b, n))
	}
	fmt.Println(append([]any{"batch"}, outcomes(must(client.SubmitBatch(ctx, batch)).Results)...)...)

	watches, seen := must(client.WatchMany(ctx)), [][]any{}
	for i, id := range []string{a, b, "nothing", a} {
		start := &pb.WatchStart{WatchId: int64(10 * i), Request: &pb.WatchRequest{MatchId: id, AfterSeq: proto.Int64(0)}}
		must(0, watches.Send(&pb.WatchManyRequest{Start: []*pb.WatchStart{start}}))
		seen = append(seen, []any{"watch", i + 1})
	}
	if watches.Send(&pb.WatchManyRequest{Start: []*pb.WatchStart{{WatchId: 10}}}) == nil {
		log.Fatal("An id was used twice.")
	}
	must(0, watches.Send(&pb.WatchManyRequest{Stop: []int64{30}}))
	must(0, watches.CloseSend())

	var moves []*pb.SubmitRequest
	for n := 4; n < 40; n++ {
		moves = append(moves, move(a, n))
	}
	fmt.Println(append([]any{"play"}, outcomes(must(playAll(client, append(moves, move(b, 2)))))...)...)
	for _, id := range []string{a, b} {
		must(client.AbortMatch(ctx, &pb.AbortMatchRequest{MatchId: id}))
	}
	for message, err := watches.Recv(); err != io.EOF; message, err = watches.Recv() {
		for _, result := range must(message, err).Results {
			words := &seen[result.WatchId/10]
			if response, err := turnlog.WatchResponseOf(result); err != nil {
				*words = append(*words, failure(nil, err).Reason)
			} else if response.GetUpdate() != nil {
				*words = append(*words, response.Receipt.Seq)
			} else if response.GetOver() != nil {
				*words = append(*words, "over")
			}
		}
	}
	for _, words := range seen {
		fmt.Println(words...)
	}
}

// obey makes the call on each line of input, and prints how it went.
func obey() {
	exposed := turnlog.WithLinkExposed(func(message string) { fmt.Println("exposed", message) })
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		words := strings.Split(lines.Text(), " ")
		options := []turnlog.Option{turnlog.WithSeatKeys(words[2]), exposed}
		if words[5] != "" {
			options = append(options, turnlog.WithServerKey(words[5]))
		}
		client := must(turnlog.NewClient(words[0], words[1], options...))
		response, err := call(client, words[3], must(hex.DecodeString(words[4])))
		if errors.Is(err, turnlog.ErrBrokenHistory) {
			fmt.Println("broken", err)
		} else if refusal := failure(nil, err); refusal != nil {
			fmt.Println("refused", refusal.Reason, refusal.Rule)
		} else if err != nil {
			fmt.Println("failed", err)
		} else {
			fmt.Printf("ok %x\n", response)
		}
		client.Close()
	}
}

func call(client *turnlog.Client, name string, data []byte) ([]byte, error) {
	if name == "NewKey" {
		return client.NewKey(string(data))
	}
	if name == "HandOver" {
		code, err := client.HandOver(string(data), 0)
		return []byte(code), err
	}
	if name == "TakeOver" {
		matchID, err := client.TakeOver(string(data))
		return []byte(matchID), err
	}
	if play := (&pb.PlayRequest{}); name == "Play" {
		must(0, proto.Unmarshal(data, play))
		results, err := playAll(client, play.Requests)
		return must(proto.Marshal(&pb.PlayResponse{Results: results})), err
	}
	method := reflect.ValueOf(client).MethodByName(name)
	request := reflect.New(method.Type().In(1).Elem())
	must(0, proto.Unmarshal(data, request.Interface().(proto.Message)))
	if watch, isWatch := request.Interface().(*pb.WatchRequest); isWatch {
		for message, err := range client.Watch(ctx, watch) {
			if err != nil || message.GetUpdate().GetHeader().GetStarted() != nil {
				return nil, err
			}
		}
	}
	results := method.Call([]reflect.Value{reflect.ValueOf(ctx), request})
	if err, failed := results[1].Interface().(error); failed {
		return nil, err
	}
	return proto.Marshal(results[0].Interface().(proto.Message))
}

func tour() {
	tls := turnlog.WithCredentials(must(credentials.NewClientTLSFromFile(os.Getenv("AUTHORITY"), "")))
	client := connect(tls)
	create := &pb.CreateMatchRequest{Game: "machi_koro", PlayerIds: []string{"p1", "p2"}, Start: true}
	id := must(client.CreateMatch(ctx, create)).Match.MatchId
	fmt.Println("distinct", id != must(client.CreateMatch(ctx, create)).Match.MatchId)

	roll := must(client.GetView(ctx, &pb.GetViewRequest{MatchId: id, Seat: 1})).View.LegalCommands[0]
	move := &pb.SubmitRequest{MatchId: id, Seat: 1, Command: roll}
	results := must(client.SubmitBatch(ctx, &pb.SubmitBatchRequest{Requests: []*pb.SubmitRequest{move, move}})).Results
	fmt.Println("accepted", must(turnlog.ResponseOf(results[0])).Receipt.Seq)
	refusal := failure(turnlog.ResponseOf(results[1]))
	fmt.Println(refusal.Reason, refusal.Rule)

	move.ExpectedSeq = proto.Int64(1)
	stale := failure(client.Submit(ctx, move))
	fmt.Println(stale.Reason, stale.Metadata["seq"], stale.Retryable())

	for message, err := range client.Watch(ctx, &pb.WatchRequest{MatchId: id}) {
		fmt.Println("view", must(message, err).GetView().Seq)
		break
	}
	must(client.AbortMatch(ctx, &pb.AbortMatchRequest{MatchId: id, RequestId: "chosen"}))
	for message, err := range client.Watch(ctx, &pb.WatchRequest{MatchId: id, AfterSeq: proto.Int64(0)}) {
		if update := must(message, err).GetUpdate(); update != nil {
			fmt.Println("update", update.Header.Seq)
		}
	}
	items := 0
	for page, err := range client.ReadLog(ctx, &pb.ReadLogRequest{Follow: true}) {
		if items += len(must(page, err).Items); items >= 11 {
			break
		}
	}
	fmt.Println("items", items)
	must(0, os.WriteFile(os.Getenv("RECORD"), must(client.ExportRecord(ctx, &pb.ExportRecordRequest{MatchId: id})), 0o600))

	fmt.Println("gave up", failure(connect(tls, turnlog.WithRetryFor(0)).ListGames(ctx, &pb.ListGamesRequest{})).Retryable())
	fmt.Println("plain text", failure(connect(turnlog.WithRetryFor(0)).GetGame(ctx, &pb.GetGameRequest{})).Retryable())
	if failure(client.GetMatch(ctx, &pb.GetMatchRequest{MatchId: "\xff"})).Retryable() {
		log.Fatal("A request that is not UTF-8 was retried.")
	}
	client.Close()
	fmt.Println("closed", failure(client.GetGame(ctx, &pb.GetGameRequest{})) != nil)
	_, err := turnlog.NewClient(os.Getenv("TURNLOG_SERVER"), " ")
	fmt.Println("no token", err != nil)
	// These are never called, so they connect to nothing.
	_, err = turnlog.NewClient("localhost.invalid:7460", "t")
	fmt.Println("elsewhere refused", err != nil && strings.Contains(err.Error(), "unencrypted"))
	must(turnlog.NewClient("localhost.invalid:7460", "t", turnlog.WithAllowPlaintext()))
	must(turnlog.NewClient("localhost.invalid:7460", "t", tls))
}
