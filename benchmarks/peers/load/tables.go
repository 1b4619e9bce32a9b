package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

type site struct {
	Shape  string // backend, socket, grpc, http or boardgame.io.
	Ports  []int  // The tables are dealt out among them.
	Token  string // The backend's.
	Watch  []byte // The fields of each WatchRequest, besides its match and its seat.
	Tables []*table
	Script []move // Every table plays it. Without one, an awaited seat takes its first legal move.
}

type move struct {
	Seat    int
	Command []byte
}

type table struct {
	ID     string
	Tokens []string // One for each seat.

	watch  []byte
	send   func(seat int, command []byte)
	views  chan move // Each seat's new view, with the seat's first legal move if it is awaited.
	played int
	next   move
}

// awaitViews returns once every seat has its new view.
func (t *table) awaitViews() {
	t.next = move{}
	for range t.Tokens {
		if view := <-t.views; view.Command != nil {
			t.next = view
		}
	}
}

func (t *table) play(script []move) {
	if script != nil {
		t.next = script[t.played]
	}
	if t.next.Command == nil {
		log.Fatalf("Nobody can move at %s.", t.ID)
	}
	t.send(t.next.Seat, t.next.Command)
	t.awaitViews()
	t.played++
}

type step struct {
	Rate    float64 // Moves a second over all tables, at random moments.
	Seconds float64
	Limit   float64 // The step ends early once a twentieth of its moves has taken more milliseconds.
}

func runTables(input *json.Decoder) {
	var s site
	must(input.Decode(&s))
	s.sitDown()
	fmt.Println("ready")
	for turn := 0; input.More(); {
		var next step
		must(input.Decode(&next))
		turn = s.run(next, turn)
	}
}

func (s *site) sitDown() {
	join := map[string]func(*table, int){
		"backend":      viaBackend(s),
		"socket":       overSocket,
		"grpc":         overGRPC,
		"http":         overHTTP,
		"boardgame.io": overSocketIO,
	}[s.Shape]
	var joining sync.WaitGroup
	room := make(chan struct{}, 16)
	for n, t := range s.Tables {
		t.watch = s.Watch
		t.views = make(chan move, len(t.Tokens))
		room <- struct{}{}
		joining.Go(func() {
			join(t, s.Ports[n%len(s.Ports)])
			t.awaitViews()
			<-room
		})
	}
	joining.Wait()
}

// run gives the moves to the tables in turn. A move's time counts from when it was due, so a slow
// server cannot lighten its own load.
func (s *site) run(p step, turn int) int {
	var (
		moves     sync.WaitGroup
		late      atomic.Int64
		recording sync.Mutex
		latencies = []float64{}
		busy      = make([]sync.Mutex, len(s.Tables))
	)
	began, cpu := time.Now(), cpuSeconds()
	for due := began; float64(late.Load()) < p.Rate*p.Seconds/20; turn++ {
		due = due.Add(time.Duration(rand.ExpFloat64() / p.Rate * 1e9))
		if due.Sub(began).Seconds() > p.Seconds {
			break
		}
		time.Sleep(time.Until(due))
		n, due := turn%len(s.Tables), due
		moves.Go(func() {
			busy[n].Lock()
			s.Tables[n].play(s.Script)
			busy[n].Unlock()
			took := time.Since(due).Seconds() * 1000
			if took > p.Limit {
				late.Add(1)
			}
			recording.Lock()
			latencies = append(latencies, took)
			recording.Unlock()
		})
	}
	moves.Wait()
	report(began, cpu, latencies)
	return turn
}
