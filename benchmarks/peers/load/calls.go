package main

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
)

type plan struct {
	Port    int
	Method  string
	Token   string
	Stream  bool       // All callers share one stream, which answers in order.
	Seconds float64    // The most that the run may take.
	Callers [][][]byte // Each caller sends its requests one after another.
}

// overStream returns a function that sends one request and waits for its answer.
func overStream(ctx context.Context, conn *grpc.ClientConn, p plan) func([]byte) {
	stream := openStream(ctx, conn, p.Method)
	waiting, unsent := make(chan chan struct{}, len(p.Callers)), make(chan []byte, len(p.Callers))
	go func() {
		for {
			for range fields(receive(stream), 1) {
				close(<-waiting)
			}
		}
	}()
	go func() {
		for message := range unsent {
			runtime.Gosched() // The callers that the same response woke are about to send too.
			for len(unsent) > 0 {
				message = append(slices.Clip(message), <-unsent...) // Protobuf merges what is joined.
			}
			must(stream.SendMsg(message))
		}
	}()
	var sending sync.Mutex
	return func(request []byte) {
		answered := make(chan struct{})
		sending.Lock()
		waiting <- answered
		unsent <- request
		sending.Unlock()
		<-answered
	}
}

// drive returns each call's latency in milliseconds.
func drive(p plan, requests [][]byte, send func([]byte), began time.Time) (latencies []float64) {
	for _, request := range requests {
		sent := time.Now()
		if sent.Sub(began).Seconds() > p.Seconds {
			break
		}
		send(request)
		latencies = append(latencies, time.Since(sent).Seconds()*1000)
	}
	return latencies
}

// runCalls runs a plan until that is done or its time is up.
func runCalls(input *json.Decoder) {
	var p plan
	must(input.Decode(&p))
	conn, ctx := dial(p.Port), bearing(p.Token)
	send := func(request []byte) { must(conn.Invoke(ctx, p.Method, request, new([]byte))) }
	if p.Stream {
		send = overStream(ctx, conn, p)
	}
	fmt.Println("ready")
	must(input.Decode(new(struct{})))

	latencies := make([][]float64, len(p.Callers))
	began, cpu := time.Now(), cpuSeconds()
	var callers sync.WaitGroup
	for n, requests := range p.Callers {
		callers.Go(func() { latencies[n] = drive(p, requests, send, began) })
	}
	callers.Wait()
	report(began, cpu, slices.Concat(latencies...))
}
