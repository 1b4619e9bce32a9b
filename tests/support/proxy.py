"""A loopback proxy in front of a throwaway PostgreSQL, which can cut a commit or fall silent."""

import socket
import threading
from contextlib import suppress

from turnlog.store.rows import ENTRY_TOPIC

REQUEST, ANSWER = "request", "answer"


class Proxy:
    def __init__(self, port):
        self._target = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.flowing = threading.Event()
        """While this is clear, connections stay open and nothing passes."""
        self.flowing.set()
        self._cut = None
        self._lock = threading.Lock()
        _in_background(self._accept)

    def cut_next_commit(self, losing):
        """Lose half of the next commit's REQUEST, or all of its ANSWER. Returns an event."""
        done = threading.Event()
        with self._lock:
            self._cut = losing, done
        return done

    def close(self):
        self.flowing.set()
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                _in_background(self._serve, self._listener.accept()[0])

    def _serve(self, node):
        with suppress(OSError), node, socket.create_connection(("127.0.0.1", self._target)) as db:
            for end in (node, db):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            doomed = []
            answers = _in_background(self._pass_answers, db, node, doomed)
            self._pass_requests(node, db, doomed)
            answers.join()

    def _pass_requests(self, node, db, doomed):
        with suppress(OSError):
            while data := node.recv(1 << 16):
                self.flowing.wait()
                losing, done = self._take_cut(data)
                if losing == REQUEST:
                    db.sendall(data[: len(data) // 2])
                    done.set()
                    break
                if losing == ANSWER:
                    doomed.append(done)
                db.sendall(data)
        _hang_up(node, db)

    def _pass_answers(self, db, node, doomed):
        with suppress(OSError):
            while (data := db.recv(1 << 16)) and not doomed:
                self.flowing.wait()
                node.sendall(data)
        _hang_up(node, db)
        for done in doomed:
            done.set()

    def _take_cut(self, data):
        """Only a commit sends the entries' topic to the database."""
        with self._lock:
            if self._cut is None or ENTRY_TOPIC.encode() not in data:
                return None, None
            cut, self._cut = self._cut, None
            return cut


def _in_background(work, *arguments):
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _hang_up(*sockets):
    for end in sockets:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
