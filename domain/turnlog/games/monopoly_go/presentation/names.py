"""What players call the tiles, the spaces and the pictures on the dial."""

from collections import Counter
from collections.abc import Iterable

from turnlog.engine import Card, listing, say
from turnlog.engine.words import template
from turnlog.games.monopoly_go.players import Setup
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

TILES = {
    pb.TILE_UNSPECIFIED: template("face-down tile"),
    pb.TILE_MONEY_BAG: template("money bag"),
    pb.TILE_SHIELD: template("shield"),
    pb.TILE_MR_MONOPOLY: template("Mr. Monopoly"),
    pb.TILE_GO_BUTTON: template("GO button"),
}
ATTACKS = {pb.ATTACK_HEIST: template("heist"), pb.ATTACK_SHUTDOWN: template("shutdown")}
IMAGES = template("the key"), template("the gem"), template("the crown")
SEAT_COLOURS = {
    pb.SEAT_COLOUR_RED: template("red"),
    pb.SEAT_COLOUR_BLUE: template("blue"),
    pb.SEAT_COLOUR_GREEN: template("green"),
    pb.SEAT_COLOUR_YELLOW: template("yellow"),
}
SPACES = {
    "go": (template("GO"), template("Take any block, or choose a heist or a shutdown.")),
    "chance": (template("Chance"), template("Draw a tile.")),
    "heist": (template("Heist"), template("Guess a rival's secret dial, and steal a block.")),
    "shutdown": (template("Shutdown"), template("Send one of a rival's blocks back to the tray.")),
    "free_parking": (template("Free Parking"), template("Nothing happens here.")),
    "jail": (template("Jail"), template("Landing here is only a visit.")),
    "go_to_jail": (template("Go to Jail"), template("Go to jail, and miss one roll.")),
}


def space_name(setup: Setup, seat: int, space: int) -> str:
    word = setup.board.rings[seat][space]
    return SPACES[word][0] if word in SPACES else word.replace("_", " ")


def space_card(word: str, paint: str) -> Card:
    if word in SPACES:
        return Card(SPACES[word][0], text=SPACES[word][1])
    text = say("Take one {colour} block. If you cannot, your marker moves up.", colour=word)
    return Card(say("{colour} blocks", colour=word), text=text, colour=paint)


def tile_list(tiles: Iterable[pb.Tile.ValueType]) -> str:
    kinds = sorted(Counter(tiles).items())
    held = (say("{card} ×{copies}", card=TILES[tile], copies=copies) for tile, copies in kinds)
    return listing(held, "") or say("none")
