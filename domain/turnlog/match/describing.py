"""A game as the catalog describes it, in the present reader's words."""

from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from turnlog.engine.game import AnyGame
from turnlog.engine.rulebook import GENERAL, Rulebook
from turnlog.engine.words import tell
from turnlog.match.display.options import options_form
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import complete_options
from turnlog.match.gameplay.versions import is_plugin
from turnlog.match.model.seat_terms import has_take_backs
from turnlog.v1 import catalog_service_pb2 as pb


def outline_game(game: AnyGame) -> pb.Game:
    return pb.Game(
        id=game.id,
        name=tell(game.name),
        summary=tell(game.rulebook.summary),
        min_seats=game.seats[0],
        max_seats=game.seats[-1],
        rules_version=game.rules_version,
        has_take_backs=has_take_backs(game),
    )


def describe_game(game: AnyGame) -> pb.Game:
    book, described = game.rulebook, outline_game(game)
    described.rules.extend(rules_in(book))
    described.general_rules.extend(rules_in(GENERAL))
    for kind, decision in book.decisions.items():
        described.decisions.add(kind=kind, asks=decision.asks, on_timeout=decision.default)
    for name, description in book.options.items():
        described.options.add(name=name, description=description)
    envelopes(game).wrap(complete_options(game), described.default_options)
    described.secrets, described.standing = book.secrets, book.standing
    described.stand_ins = book.stand_ins
    described.how_to_play.extend(map(tell, book.how_to_play or [book.summary]))
    described.options_form.extend(options_form(game))
    if is_plugin(game):
        described.descriptors = _descriptors(game)
    return described


def _descriptors(game: AnyGame) -> bytes:
    """Each file comes after those that it imports."""
    found = FileDescriptorSet()

    def add(file: FileDescriptor) -> None:
        if all(file.name != known.name for known in found.file):
            for imported in file.dependencies:
                add(imported)
            file.CopyToProto(found.file.add())

    for kind in (game.messages.Command, game.messages.Event, game.messages.Options):
        add(kind.DESCRIPTOR.file)
    return found.SerializeToString()


def rules_in(book: Rulebook) -> list[pb.Rule]:
    return [
        pb.Rule(id=rule.id, text=rule.text, section=rule.section, ruling=rule.ruling)
        for rule in book.rules.values()
    ]
