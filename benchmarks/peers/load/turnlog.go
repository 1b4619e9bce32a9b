package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net/http"
	"sync"

	"golang.org/x/net/websocket"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
)

// The field numbers in this file are those of protos/turnlog/v1/match_service.proto and match.proto.
const service = "/turnlog.v1.MatchService/"

func naming(t *table, seat int) []byte { return withNumber(withBytes(nil, 1, []byte(t.ID)), 2, seat) }

func watchRequest(t *table, seat int) []byte { return append(naming(t, seat), t.watch...) }

func submitRequest(t *table, seat int, command []byte) []byte {
	return withBytes(withBytes(naming(t, seat), 3, command), 4, []byte(rand.Text()))
}

// show passes on the view in a WatchResponse: the opening one, or that of an update.
func show(t *table, seat int, response []byte) {
	view := field(response, 3, 4)
	if view == nil {
		view = field(response, 2)
	}
	if isAwaited := field(view, 8) != nil; isAwaited {
		t.views <- move{seat, field(view, 6)}
	} else if view != nil {
		t.views <- move{}
	}
}

// overSocket gives each seat its own token and a WebSocket, on which it moves and watches.
func overSocket(t *table, port int) {
	sockets := make([]*websocket.Conn, len(t.Tokens))
	for n, token := range t.Tokens {
		address := fmt.Sprintf("://127.0.0.1:%d", port)
		socket, err := websocket.Dial("ws"+address+"/socket", "", "http"+address)
		must(err)
		sockets[n] = socket
		must(websocket.Message.Send(socket, withBytes(withBytes(nil, 1, []byte(token)), 4, startRequest(1, t, n+1))))
		go func() {
			for {
				var message []byte
				must(websocket.Message.Receive(socket, &message))
				requireSuccess(message, 4)
				for result := range fields(field(message, 2), 1) {
					requireSuccess(result, 1)
				}
				for result := range fields(field(message, 3), 1) {
					requireSuccess(result, 3)
					show(t, n+1, field(result, 2))
				}
			}
		}()
	}
	t.send = func(seat int, command []byte) {
		must(websocket.Message.Send(sockets[seat-1], withBytes(nil, 3, withBytes(nil, 1, submitRequest(t, seat, command)))))
	}
}

func startRequest(id int, t *table, seat int) []byte {
	return withBytes(nil, 2, withBytes(withNumber(nil, 1, id), 2, watchRequest(t, seat)))
}

func requireSuccess(message []byte, status protowire.Number) {
	if failure := field(message, status); failure != nil {
		log.Fatalf("The server says: %s", field(failure, 2))
	}
}

// overGRPC gives each seat a connection, its own token and a Watch.
func overGRPC(t *table, port int) {
	conns := make([]*grpc.ClientConn, len(t.Tokens))
	for n, token := range t.Tokens {
		conns[n] = dial(port)
		watch := openStream(bearing(token), conns[n], service+"Watch")
		must(watch.SendMsg(watchRequest(t, n+1)))
		must(watch.CloseSend())
		go func() {
			for {
				show(t, n+1, receive(watch))
			}
		}()
	}
	t.send = func(seat int, command []byte) {
		request := submitRequest(t, seat, command)
		go func() { must(conns[seat-1].Invoke(bearing(t.Tokens[seat-1]), service+"Submit", request, new([]byte))) }()
	}
}

// overHTTP does the same with the Connect protocol, in which a Watch takes up a connection.
func overHTTP(t *table, port int) {
	clients := make([]*http.Client, len(t.Tokens))
	post := func(seat int, rpc, kind string, body []byte) io.ReadCloser {
		request, err := http.NewRequest("POST", fmt.Sprintf("http://127.0.0.1:%d%s%s", port, service, rpc), bytes.NewReader(body))
		must(err)
		request.Header = http.Header{"Authorization": {"Bearer " + t.Tokens[seat-1]}, "Content-Type": {"application/" + kind}}
		response, err := clients[seat-1].Do(request)
		must(err)
		if response.StatusCode != http.StatusOK {
			log.Fatalf("%s was answered with %s.", rpc, response.Status)
		}
		return response.Body
	}
	for n := range t.Tokens {
		clients[n] = &http.Client{Transport: &http.Transport{DisableCompression: true}}
		request := watchRequest(t, n+1)
		framed := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(request))), request...)
		watch := bufio.NewReader(post(n+1, "Watch", "connect+proto", framed))
		go func() {
			for {
				show(t, n+1, nextEnvelope(watch))
			}
		}()
	}
	t.send = func(seat int, command []byte) {
		go func() {
			answer := post(seat, "Submit", "proto", submitRequest(t, seat, command))
			_, err := io.Copy(io.Discard, answer)
			must(err)
			must(answer.Close())
		}()
	}
}

func nextEnvelope(stream io.Reader) []byte {
	var head [5]byte
	_, err := io.ReadFull(stream, head[:])
	must(err)
	message := make([]byte, binary.BigEndian.Uint32(head[1:]))
	_, err = io.ReadFull(stream, message)
	must(err)
	if head[0] != 0 {
		log.Fatalf("A watch has ended: %s", message)
	}
	return message
}

type watched struct {
	table *table
	seat  int
}

// backend holds one Play and one WatchMany for all the tables of a node.
type backend struct {
	commands, starts chan []byte
	watches          sync.Map
	count            int
}

func viaBackend(s *site) func(*table, int) {
	backends, joining := map[int]*backend{}, sync.Mutex{}
	return func(t *table, port int) {
		joining.Lock()
		defer joining.Unlock()
		if backends[port] == nil {
			backends[port] = newBackend(port, s.Token)
		}
		b := backends[port]
		for n := range t.Tokens {
			b.count++
			b.watches.Store(uint64(b.count), watched{t, n + 1})
			b.starts <- startRequest(b.count, t, n+1)
		}
		t.send = func(seat int, command []byte) { b.commands <- withBytes(nil, 1, submitRequest(t, seat, command)) }
	}
}

func newBackend(port int, token string) *backend {
	conn, b := dial(port), &backend{}
	b.commands = exchange(openStream(bearing(token), conn, service+"Play"), func(result []byte) { requireSuccess(result, 1) })
	b.starts = exchange(openStream(bearing(token), conn, service+"WatchMany"), func(result []byte) {
		requireSuccess(result, 3)
		id, _ := protowire.ConsumeVarint(field(result, 1))
		found, _ := b.watches.Load(id)
		show(found.(watched).table, found.(watched).seat, field(result, 2))
	})
	return b
}

// exchange hands each result of a two-way stream to `take`. What is put into the channel is sent,
// and what is ready together shares a message, as with turnlog's own clients.
func exchange(stream grpc.ClientStream, take func(result []byte)) chan []byte {
	unsent := make(chan []byte, 4096)
	go func() {
		for message := range unsent {
			for len(unsent) > 0 {
				message = append(message, <-unsent...) // Protobuf merges what is joined.
			}
			must(stream.SendMsg(message))
		}
	}()
	go func() {
		for {
			for result := range fields(receive(stream), 1) {
				take(result)
			}
		}
	}()
	return unsent
}
