"""Puts a game's messages into the envelopes of `turnlog.v1`, and takes them out again."""

from functools import cache, lru_cache
from typing import Any, TypeVar

from google.protobuf import any_pb2
from google.protobuf.message import DecodeError, Message

from turnlog.engine.errors import Invalid
from turnlog.engine.game import AnyGame
from turnlog.engine.proto_dict import require_known
from turnlog.engine.text import quoted
from turnlog.v1.envelope_pb2 import Command, Event, Options, State

E = TypeVar("E", Command, Event, Options, State)


class Envelopes:
    """A shipped game has a field of its own in each envelope. Any other game travels as `Any`."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game.id
        self._messages = game.messages
        field = State.DESCRIPTOR.fields_by_name.get(game.id)
        shipped = field is not None and field.message_type is game.messages.State.DESCRIPTOR
        self._field = game.id if shipped else "plugin"
        self.command_fields = _fields_by_kind(game.messages.Command)
        self.event_fields = _fields_by_kind(game.messages.Event)
        self._command_oneof = game.messages.Command.DESCRIPTOR.oneofs[0].name
        self._event_oneof = game.messages.Event.DESCRIPTOR.oneofs[0].name

    def command(self, command: Message, into: Command | None = None) -> Command:
        envelope = Command() if into is None else into
        self._put_kind(envelope, self.command_fields[type(command)], command)
        return envelope

    def command_bytes(self, command: Message) -> bytes:
        """The envelope, serialised. Views offer the same few commands again and again."""
        kind: Any = type(command)
        return _command_bytes(self, kind, command.SerializeToString())

    def event(self, rule: str, fact: Message, into: Event | None = None) -> Event:
        envelope = Event() if into is None else into
        envelope.rule = rule
        self._put_kind(envelope, self.event_fields[type(fact)], fact)
        return envelope

    def wrap(self, message: Message, envelope: E) -> E:
        """Put whole Options or a whole State into `envelope`."""
        if self._field == "plugin":
            envelope.plugin.Pack(message, deterministic=True)
        else:
            getattr(envelope, self._field).CopyFrom(message)
        return envelope

    def unwrap(self, envelope: E) -> Any:
        """The game's own Command, Event, Options or State. An empty envelope gives an empty one."""
        held = envelope.WhichOneof("game")
        if held == self._field != "plugin":
            return getattr(envelope, self._field)
        kind = type(envelope).__name__
        message = getattr(self._messages, kind)()
        try:
            if held is None or (held == self._field and envelope.plugin.Unpack(message)):
                return message
        except DecodeError:
            raise Invalid(kind.lower(), f"is not a valid {message.DESCRIPTOR.full_name}") from None
        found = quoted(envelope.plugin.TypeName()) if held == "plugin" else held
        wanted = f"a {message.DESCRIPTOR.full_name} in the field `{self._field}`"
        reason = f"is for {found}, but this match is of {self._game}, which takes {wanted}"
        raise Invalid(kind.lower(), reason)

    def open_command(self, envelope: Command) -> Message:
        """The command inside an envelope that a caller sent."""
        outer = self._bare(envelope.plugin) if envelope.HasField("plugin") else None
        outer = self.unwrap(envelope) if outer is None else outer
        require_known(outer, "command")
        kind = outer.WhichOneof(self._command_oneof)
        if kind is None:
            raise Invalid("command", "is empty. Send one of the view's legal_commands.")
        command: Message = getattr(outer, kind)
        return command

    def open_event(self, envelope: Event) -> Message:
        outer = self.unwrap(envelope)
        kind = outer.WhichOneof(self._event_oneof)
        if kind is None:
            raise Invalid("event", "is empty")
        fact: Message = getattr(outer, kind)
        return fact

    def _bare(self, packed: any_pb2.Any) -> Any:
        """A caller may pack one of any game's commands by itself, such as a Roll."""
        for kind, field in self.command_fields.items():
            if packed.TypeName() == kind.DESCRIPTOR.full_name:
                try:
                    return self._messages.Command(**{field: kind.FromString(packed.value)})
                except DecodeError:
                    raise Invalid("command", f"is not a valid {packed.TypeName()}") from None
        return None

    def _put_kind(self, envelope: E, field: str, message: Message) -> None:
        if self._field != "plugin":
            getattr(getattr(envelope, self._field), field).CopyFrom(message)
            return
        outer = getattr(self._messages, type(envelope).__name__)()
        getattr(outer, field).CopyFrom(message)
        self.wrap(outer, envelope)


@lru_cache(maxsize=4096)
def _command_bytes(wrapper: Envelopes, kind: type[Message], data: bytes) -> bytes:
    return wrapper.command(kind.FromString(data)).SerializeToString()


def _fields_by_kind(outer: type[Message]) -> dict[type[Message], str]:
    blank = outer()
    return {type(getattr(blank, field.name)): field.name for field in outer.DESCRIPTOR.fields}


@cache
def envelopes(game: AnyGame) -> Envelopes:
    return Envelopes(game)
