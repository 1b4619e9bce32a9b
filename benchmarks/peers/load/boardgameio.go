package main

import (
	"fmt"
	"log"
	"strings"

	"golang.org/x/net/websocket"
)

// An event of socket.io, in the namespace of the game. Its other packets are numbered in `listen`.
const event = "42/machi_koro,"

// overSocketIO gives each seat of a boardgame.io match a WebSocket. A command is a move's name and
// arguments, as JSON fields.
func overSocketIO(t *table, port int) {
	sockets := make([]*websocket.Conn, len(t.Tokens))
	for n := range sockets {
		url := fmt.Sprintf("ws://127.0.0.1:%d/socket.io/?EIO=4&transport=websocket", port)
		socket, err := websocket.Dial(url, "", "http://localhost:1")
		must(err)
		sockets[n] = socket
		synced := make(chan struct{})
		go listen(t, n, socket, synced)
		<-synced // The first seat's sync creates the match.
	}
	t.send = func(seat int, command []byte) {
		action := fmt.Sprintf(`{"type":"MAKE_MOVE","payload":{%s,"playerID":"%d"}}`, command, seat-1)
		update := fmt.Sprintf(`%s["update",%s,%d,%q,"%d"]`, event, action, t.played, t.ID, seat-1)
		must(websocket.Message.Send(sockets[seat-1], update))
	}
}

func listen(t *table, player int, socket *websocket.Conn, synced chan struct{}) {
	for moves := 1; ; {
		var packet string
		must(websocket.Message.Receive(socket, &packet))
		switch {
		case strings.HasPrefix(packet, event+`["update"`):
			if !strings.Contains(packet, fmt.Sprintf(`"_stateID":%d`, moves)) {
				log.Fatalf("Move %d at %s was refused.", moves, t.ID)
			}
			moves++
			t.views <- move{}
		case strings.HasPrefix(packet, event+`["sync"`):
			t.views <- move{}
			close(synced)
		case strings.HasPrefix(packet, "0"): // The connection is open.
			must(websocket.Message.Send(socket, "40/machi_koro,"))
		case strings.HasPrefix(packet, "40"): // The namespace has been joined.
			sync := fmt.Sprintf(`%s["sync",%q,"%d",null,%d]`, event, t.ID, player, len(t.Tokens))
			must(websocket.Message.Send(socket, sync))
		case packet == "2": // A ping.
			must(websocket.Message.Send(socket, "3"))
		}
	}
}
