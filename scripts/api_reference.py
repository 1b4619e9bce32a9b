"""Write the API reference from the comments in protos/, or check that it is up to date."""

import argparse
import posixpath
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from google.protobuf import descriptor_pb2 as pb

ROOT = Path(__file__).resolve().parent.parent
PROTOS = ROOT / "protos"
DOCS = ROOT / "docs" / "reference"
INDEX, FOLDER = "api.md", "api"
CORE, INTERNAL = "turnlog.v1", "turnlog.storage.v1"
REASON = re.compile(r"([A-Z_]+)\. (.+?\.)(?: Metadata: (.+?)\.)? ([^.]+\.)")

INTRODUCTION = """\
# API reference

`make docs` writes these pages from the comments in [`protos/`](../../protos).
[Calling turnlog](../guides/api.md) is the guide.
[Clients](../start/clients.md) has the packages.
"""

Location = tuple[int, ...]
"""A declaration's place in its file, as field numbers and indexes in descriptor.proto."""


def public_files() -> list[pb.FileDescriptorProto]:
    names = sorted(
        path.relative_to(PROTOS).as_posix() for path in PROTOS.glob("turnlog/**/*.proto")
    )
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "protos.binpb")
        command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}"]
        subprocess.run([*command, "--include_source_info", f"-o{out}", *names], check=True)
        files = pb.FileDescriptorSet.FromString(out.read_bytes()).file
    public = (file for file in files if file.package != INTERNAL)
    return sorted(public, key=lambda file: (file.package != CORE, file.name))


def comments_in(file: pb.FileDescriptorProto) -> dict[Location, str]:
    return {
        tuple(place.path): re.sub(r"(?m)^ ", "", place.leading_comments).strip()
        for place in file.source_code_info.location
    }


def anchor(heading: str) -> str:
    return heading.replace(".", "").lower()


def page_of(file: pb.FileDescriptorProto) -> str:
    """Within docs/reference. Each file of the core has a page, and so has each game."""
    if file.package == CORE:
        return f"{FOLDER}/{Path(file.name).stem}.md"
    return f"{FOLDER}/games/{file.package.split('.')[1]}.md"


def type_names(scope: str, message: pb.DescriptorProto) -> Iterator[str]:
    name = f"{scope}.{message.name}"
    yield name
    yield from (f"{name}.{enum.name}" for enum in message.enum_type)
    for inner in message.nested_type:
        yield from type_names(name, inner)


def pages_by_type(files: Iterable[pb.FileDescriptorProto]) -> dict[str, str]:
    pages: dict[str, str] = {}
    for file in files:
        names = [name for each in file.message_type for name in type_names(file.package, each)]
        names += [f"{file.package}.{enum.name}" for enum in file.enum_type]
        pages |= dict.fromkeys(names, page_of(file))
    return pages


def table(titles: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    titles = list(titles)
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    lines = [titles, ["---"] * len(titles), *cells] if cells else []
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


class FileSections:
    """The parts of a page that one proto file gives."""

    def __init__(self, file: pb.FileDescriptorProto, pages: Mapping[str, str]) -> None:
        self.file = file
        self.page = page_of(file)
        self._pages = pages
        self._comments = comments_in(file)

    def relative(self, target: str) -> str:
        """A path within docs/reference, as a link from this page."""
        return (
            "" if target == self.page else posixpath.relpath(target, posixpath.dirname(self.page))
        )

    def services(self) -> Iterator[str]:
        for index, service in enumerate(self.file.service):
            here = (self.file.SERVICE_FIELD_NUMBER, index)
            rows = [
                (
                    f"`{method.name}`",
                    "stream of " * method.client_streaming + self._link(method.input_type),
                    "stream of " * method.server_streaming + self._link(method.output_type),
                    self._comments[*here, service.METHOD_FIELD_NUMBER, number],
                )
                for number, method in enumerate(service.method)
            ]
            yield f"## Calls\n\n{self._comments[here]}\n"
            yield table(("Call", "Takes", "Gives", "Description"), rows)

    def error_reasons(self) -> Iterator[str]:
        for index, enum in enumerate(self.file.enum_type):
            if (self.file.package, enum.name) == (CORE, "ErrorReason"):
                here = (self.file.ENUM_TYPE_FIELD_NUMBER, index)
                yield f"## Error reasons\n\n{self._comments[here]}\n"
                yield table(
                    ("Reason", "Code", "Meaning", "Metadata", "Retry", "What to do"),
                    (
                        reason_row(value.name, self._comments[*here, enum.VALUE_FIELD_NUMBER, n])
                        for n, value in enumerate(enum.value)
                        if value.number
                    ),
                )

    def types(self) -> Iterator[str]:
        for index, message in enumerate(self.file.message_type):
            here = (self.file.MESSAGE_TYPE_FIELD_NUMBER, index)
            yield from self._message(message, self.file.package, here)
        for index, enum in enumerate(self.file.enum_type):
            yield from self._enum(
                enum, self.file.package, (self.file.ENUM_TYPE_FIELD_NUMBER, index)
            )

    def _message(self, message: pb.DescriptorProto, scope: str, here: Location) -> Iterator[str]:
        name = f"{scope}.{message.name}"
        rows, introduced = [], set()
        for number, field in enumerate(message.field):
            label = f"`{field.name}`"
            if field.HasField("oneof_index") and not field.proto3_optional:
                group = f"`{message.oneof_decl[field.oneof_index].name}`"
                if group not in introduced:
                    introduced.add(group)
                    place = (*here, message.ONEOF_DECL_FIELD_NUMBER, field.oneof_index)
                    rows.append((group, "oneof", self._comments[place]))
                label += f" (in {group})"
            comment = self._comments[*here, message.FIELD_FIELD_NUMBER, number]
            rows.append((label, self._type(field, message), comment))
        yield f"### {name}\n\n{self._comments[here]}\n"
        yield table(("Field", "Type", "Description"), rows)
        for index, inner in enumerate(message.nested_type):
            if not inner.options.map_entry:
                place = (*here, message.NESTED_TYPE_FIELD_NUMBER, index)
                yield from self._message(inner, name, place)
        for index, enum in enumerate(message.enum_type):
            yield from self._enum(enum, name, (*here, message.ENUM_TYPE_FIELD_NUMBER, index))

    def _enum(self, enum: pb.EnumDescriptorProto, scope: str, here: Location) -> Iterator[str]:
        rows = [
            (f"`{value.name}`", self._comments[*here, enum.VALUE_FIELD_NUMBER, number])
            for number, value in enumerate(enum.value)
        ]
        yield f"### {scope}.{enum.name}\n\n{self._comments[here]}\n"
        yield table(("Value", "Description"), rows)

    def _type(self, field: pb.FieldDescriptorProto, owner: pb.DescriptorProto) -> str:
        for inner in owner.nested_type:
            if inner.options.map_entry and field.type_name.endswith(f".{owner.name}.{inner.name}"):
                key, value = (self._type(part, inner) for part in inner.field)
                return f"map from {key} to {value}"
        scalar = pb.FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
        name = self._link(field.type_name) if field.type_name else scalar
        if field.label == field.LABEL_REPEATED:
            return f"repeated {name}"
        return f"optional {name}" if field.proto3_optional else name

    def _link(self, type_name: str) -> str:
        name = type_name.removeprefix(".")
        if not name.startswith("turnlog."):
            return name
        target = f"{self.relative(self._pages[name])}#{anchor(name)}"
        return f"[{name.removeprefix(f'{self.file.package}.')}]({target})"


def reason_row(name: str, comment: str) -> tuple[str, ...]:
    parts = REASON.fullmatch(" ".join(comment.split()))
    if parts is None:
        sys.exit(f'Write the comment on {name} as "CODE. Meaning. [Metadata: keys.] What to do."')
    code, meaning, metadata, advice = parts.groups("")
    retry = "yes" if advice.startswith("Retry") else "no"
    return f"`{name.removeprefix('ERROR_REASON_')}`", f"`{code}`", meaning, metadata, retry, advice


def title_of(file: pb.FileDescriptorProto) -> str:
    if file.service:
        return str(file.service[0].name)
    return Path(file.name).name if file.package == CORE else str(file.package)


def page_sections(files: list[FileSections]) -> Iterator[str]:
    first = files[0]
    sources = (
        f"[`{Path(each.file.name).name}`]({each.relative(f'../../protos/{each.file.name}')})"
        for each in files
    )
    yield f"# {title_of(first.file)}\n"
    yield f"Part of the [API reference]({first.relative(INDEX)}), from {', '.join(sources)}.\n"
    for each in files:
        yield from each.services()
        yield from each.error_reasons()
    yield "## Types\n"
    for each in files:
        yield from each.types()


def index_sections(files: list[pb.FileDescriptorProto]) -> Iterator[str]:
    def link(file: pb.FileDescriptorProto) -> str:
        return f"[{title_of(file)}]({page_of(file)})"

    def listed(declarations: Iterable[pb.MethodDescriptorProto | pb.DescriptorProto]) -> str:
        return ", ".join(f"`{each.name}`" for each in declarations)

    services = [file for file in files if file.service]
    shared = [file for file in files if file.package == CORE and not file.service]
    yield INTRODUCTION
    yield "## Services\n"
    yield table(("Service", "Calls"), ((link(f), listed(f.service[0].method)) for f in services))
    yield "## Error reasons\n"
    yield f"[Error reasons]({FOLDER}/errors.md#error-reasons) lists them, and which to retry.\n"
    yield "## Messages that the services share\n"
    rows = ((link(file), listed(file.message_type)) for file in shared if file.message_type)
    yield table(("Page", "Messages"), rows)
    yield "## Each game's commands, events and state\n"
    yield "".join(dict.fromkeys(f"- {link(file)}\n" for file in files if file.package != CORE))


def pages() -> dict[Path, str]:
    files = public_files()
    types = pages_by_type(files)
    sections = {INDEX: index_sections(files)}
    for page in dict.fromkeys(map(page_of, files)):
        on_page = [FileSections(file, types) for file in files if page_of(file) == page]
        sections[page] = page_sections(on_page)
    return {DOCS / page: "\n".join(filter(None, parts)) for page, parts in sections.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if stale")
    check, wanted = parser.parse_args().check, pages()
    for path in sorted({*wanted, *(DOCS / FOLDER).rglob("*.md")}):
        if (path.read_text("utf-8") if path.exists() else None) == wanted.get(path):
            continue
        if check:
            sys.exit(f"{path.relative_to(ROOT)} is stale. Run `make docs`.")
        if path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(wanted[path], "utf-8")
        else:
            path.unlink()


if __name__ == "__main__":
    main()
