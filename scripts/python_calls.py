"""Writes the Python client's method for each RPC, with its types and the comments in protos/."""

import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill, indent

from api_reference import CORE, comments_in, public_files
from google.protobuf import descriptor_pb2 as pb

Field = pb.FieldDescriptorProto
BY_HAND = ("SubmitBatch", "Play", "WatchMany")
SCALARS = {Field.TYPE_STRING: "str", Field.TYPE_BYTES: "bytes", Field.TYPE_BOOL: "bool"}
ALSO = {"Duration": "timedelta", "Timestamp": "datetime"}
ENVELOPES = ("Command", "Options", "State")
HEADER = '''# `make protos` writes this from protos/. Do not edit it.
"""A method for each RPC, which takes the fields of its request as keywords."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

'''


class Writer:
    def __init__(self) -> None:
        self.files = [file for file in public_files() if file.package == CORE]
        self._modules = {
            name: f"{Path(file.name).stem}_pb2"
            for file in self.files
            for name in [m.name for m in file.message_type] + [e.name for e in file.enum_type]
        }

    def imports(self) -> str:
        return "".join(f"from {CORE} import {name}\n" for name in sorted({*self._modules.values()}))

    def methods(self, *, is_awaited: bool) -> Iterator[str]:
        for file in (each for each in self.files if each.service):
            for number, method in enumerate(file.service[0].method):
                if method.name not in BY_HAND:
                    about = comments_in(file)[file.SERVICE_FIELD_NUMBER, 0, 2, number]
                    yield self._method(file, method, about, is_awaited)

    def _method(
        self,
        file: pb.FileDescriptorProto,
        rpc: pb.MethodDescriptorProto,
        about: str,
        is_awaited: bool,
    ) -> str:
        index = [each.name for each in file.message_type].index(f"{rpc.name}Request")
        request, comments = file.message_type[index], comments_in(file)
        fields = "".join(
            f"    {f.name}: {self._type(request, f)} | None = None,\n" for f in request.field
        )
        notes = [
            fill(
                f"{field.name}: {comments[file.MESSAGE_TYPE_FIELD_NUMBER, index, 2, number]}",
                88,
                subsequent_indent="    ",
            )
            for number, field in enumerate(request.field)
        ]
        answer = "bytes" if rpc.name == "ExportRecord" else self._named(rpc.output_type)
        if rpc.server_streaming and answer != "bytes":
            answer = f"{'Async' * is_awaited}Iterator[{answer}]"
        else:
            fields += "    timeout: float | None = None,\n"
            notes.append("timeout: The most seconds that this call may take, with all its retries.")
            answer = f"Awaitable[{answer}]" if is_awaited else answer
        name = re.sub(r"(?<=.)([A-Z])", r"_\1", rpc.name).lower()
        doc = indent(f'"""{about}\n\n' + "\n".join(notes) + '\n"""', "    ")
        call = f"return self._call({self._named(rpc.input_type)}, locals())"
        return f"def {name}(\n    self,\n    *,\n{fields}) -> {answer}:\n{doc}\n    {call}\n"

    def _named(self, full_name: str) -> str:
        name = full_name.rpartition(".")[2]
        return name if name in ALSO else f"{self._modules[name]}.{name}"

    def _type(self, message: pb.DescriptorProto, field: Field) -> str:
        name = field.type_name.rpartition(".")[2]
        for entry in (each for each in message.nested_type if each.name == name):
            key, value = (self._type(entry, part) for part in entry.field)
            return f"Mapping[{key}, {value}]"
        if field.type == Field.TYPE_ENUM:
            one = f"{self._named(name)}.ValueType | str"
        elif field.type == Field.TYPE_MESSAGE:
            own = "Message" if name in ENVELOPES else self._named(name)
            one = f"{own} | {ALSO.get(name, 'Mapping[str, Any]')}"
        else:
            one = SCALARS.get(field.type, "int")
        return f"Iterable[{one}]" if field.label == Field.LABEL_REPEATED else one


def calls_module() -> str:
    writer, classes = Writer(), []
    for name in ("BlockingCalls", "AwaitedCalls"):
        methods = "\n".join(writer.methods(is_awaited=name == "AwaitedCalls"))
        classes.append(f"class {name}:\n    _call: Callable[..., Any]\n\n{indent(methods, '    ')}")
    return "\n\n".join([HEADER + writer.imports(), *classes])
