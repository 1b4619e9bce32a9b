// Command load sends gRPC requests that were serialised beforehand, so that it costs far less than
// the server that it measures.
//
// It reads a plan as one line of JSON, connects and prints "ready". It then waits for a line, runs
// the plan until that is done or its time is up, and prints the result as JSON.
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
)

type plan struct {
	Port    int
	Method  string
	Token   string
	Stream  bool       // All callers share one stream, which answers in order.
	Pack    bool       // Requests that are ready together share a message of that stream.
	Rate    float64    // Calls a second over all callers, at random moments. 0 is flat out.
	Seconds float64    // The most that the run may take.
	Callers [][][]byte // Each caller sends its requests one after another.
}

type rawCodec struct{}

func (rawCodec) Name() string                  { return "proto" }
func (rawCodec) Marshal(v any) ([]byte, error) { return v.([]byte), nil }

// Unmarshal counts the results in a response, which are its only fields, if v asks for that.
func (rawCodec) Unmarshal(data []byte, v any) error {
	for results, wanted := v.(*int); wanted && len(data) > 0; *results++ {
		size, width := binary.Uvarint(data[1:])
		data = data[1+width+int(size):]
	}
	return nil
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

// overStream returns a function that sends one request and waits for its answer.
func overStream(ctx context.Context, conn *grpc.ClientConn, p plan) func([]byte) {
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, p.Method)
	must(err)
	waiting, unsent := make(chan chan struct{}, len(p.Callers)), make(chan []byte, len(p.Callers))
	go func() {
		for {
			results := 0
			must(stream.RecvMsg(&results))
			for range results {
				close(<-waiting)
			}
		}
	}()
	go func() {
		for message := range unsent {
			runtime.Gosched() // The callers that the same response woke are about to send too.
			for p.Pack && len(unsent) > 0 {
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

// drive returns each call's latency in milliseconds. At a set rate it is counted from when the
// call was due, so a slow answer cannot hide the wait of the calls behind it.
func drive(p plan, requests [][]byte, send func([]byte), began time.Time) (latencies []float64) {
	due := began
	for _, request := range requests {
		if p.Rate > 0 {
			due = due.Add(time.Duration(rand.ExpFloat64() * float64(len(p.Callers)) / p.Rate * 1e9))
			time.Sleep(time.Until(due))
		} else {
			due = time.Now()
		}
		if due.Sub(began).Seconds() > p.Seconds {
			break
		}
		send(request)
		latencies = append(latencies, time.Since(due).Seconds()*1000)
	}
	return latencies
}

func main() {
	input := bufio.NewReader(os.Stdin)
	line, err := input.ReadBytes('\n')
	must(err)
	var p plan
	must(json.Unmarshal(line, &p))
	conn, err := grpc.NewClient(
		fmt.Sprintf("passthrough:///127.0.0.1:%d", p.Port),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{})),
	)
	must(err)
	conn.Connect()
	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+p.Token)
	send := func(request []byte) { must(conn.Invoke(ctx, p.Method, request, new(struct{}))) }
	if p.Stream {
		send = overStream(ctx, conn, p)
	}
	fmt.Println("ready")
	_, err = input.ReadBytes('\n')
	must(err)

	latencies := make([][]float64, len(p.Callers))
	began, cpu := time.Now(), cpuSeconds()
	var callers sync.WaitGroup
	for n, requests := range p.Callers {
		callers.Go(func() { latencies[n] = drive(p, requests, send, began) })
	}
	callers.Wait()
	must(json.NewEncoder(os.Stdout).Encode(map[string]any{
		"seconds":   time.Since(began).Seconds(),
		"cpu":       cpuSeconds() - cpu,
		"latencies": slices.Concat(latencies...),
	}))
}
