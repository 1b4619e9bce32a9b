"""Deeds, spaces and offers as cards."""

from functools import lru_cache

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Card, Who, say
from turnlog.engine.words import Language, Reader, current_reader, reading
from turnlog.monopoly_common.model.position import Position, money
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.model.track import Track
from turnlog.monopoly_common.presentation.names import goods, names

_GROUP_COLOURS = {
    "brown": "#b98458",
    "light blue": "#a9dcf5",
    "pink": "#ee8fc4",
    "orange": "#f7a445",
    "red": "#f0665c",
    "yellow": "#f8e04e",
    "green": "#4fbf7b",
    "dark blue": "#6f93e8",
}
NO_GROUP = "#d9dcdf"


def band_colour(track: Track, space: Space) -> str:
    if not space.colour:
        return NO_GROUP if space.price else ""
    palette = list(_GROUP_COLOURS.values())
    spare = palette[list(track.colour_groups).index(space.colour) % len(palette)]
    return _GROUP_COLOURS.get(space.colour, spare)


def space_card(track: Track, number: int, owner: int = 0, rent: str = "") -> Card:
    """`rent` is what a visitor would pay now, on a deed that a seat owns."""
    space = track.spaces[number]
    if not space.price:
        return Card(space.name, text=_about(track, space))
    facts = [(say("Owner"), say("{who}", who=Who(owner))), (say("Now"), rent)] if owner else []
    facts += _printed(track, number, current_reader().language)
    return Card(space.name, [fact for fact in facts if fact[1]], colour=band_colour(track, space))


@lru_cache(maxsize=1024)
def _printed(track: Track, number: int, language: Language) -> list[tuple[str, str]]:
    space = track.spaces[number]
    with reading(Reader(language, names=None)):
        return [(say("Price"), money(space.price)), *track.variant.tell_rents(space)]


def _about(track: Track, space: Space) -> str:
    match space.kind:
        case "go":
            return say("Collect {salary} as you pass.", salary=money(track.salary))
        case "jail":
            words = "Landing here is only a visit. To get out, roll a double or pay {fine}."
            return say(words, fine=money(track.jail_fine))
        case "go_to_jail":
            return say("Go to jail.")
        case "chance" | "community_chest":
            return say("Draw a card, and do what it says.")
    return track.variant.tell_space(track, space)


def offer_card(position: Position, offer: pb.Offer) -> Card:
    sender, recipient = Who(offer.sender), Who(offer.recipient)
    facts = [
        (say("{who} {:gets|get}", who=recipient), goods(position, offer.give)),
        (say("{who} {:gets|get}", who=sender), goods(position, offer.take)),
    ]
    if offer.redeem:
        facts.append((say("{who} {:redeems|redeem}", who=sender), names(position, offer.redeem)))
    if fees := position.board.variant.transfer_fees(position, offer.give.deeds, ()):
        facts.append((say("{who} also {:pays|pay} in interest", who=recipient), money(fees)))
    return Card(say("Offer {number}, from {who}", number=offer.id, who=sender), facts)
