"""The pictures on the spaces, the tiles and the heist dial."""

from turnlog.engine.drawing import INK
from turnlog.monopoly_common.presentation.icons import ICONS, Icon
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

_BAG = Icon("M-5-12h10l-3 6q10 6 9 13q-1 5-11 5t-11-5q-1-7 9-13zM-4-6h8", "#7a5a12", "#f3d678")
SPACES = {
    **ICONS,
    "heist": Icon("M-16-6q16-6 32 0q0 13-9 13l-7-4l-7 4q-9 0-9-13zM-10-1h4M6-1h4", "#fff", INK),
    "shutdown": Icon("M-7-8a11 11 0 1 0 14 0M0-14v13", "#b5342a"),
}
TILES = {
    pb.TILE_UNSPECIFIED: ICONS["chance"],
    pb.TILE_MONEY_BAG: _BAG,
    pb.TILE_SHIELD: Icon("M0-13l11 4v9q0 9-11 13q-11-4-11-13v-9z", "#1f63b5", "#dbe9fa"),
    pb.TILE_MR_MONOPOLY: Icon("M-13 10h26M-8 10l-1-20h18l-1 20M-8 4h16", INK, "#8b949e"),
    pb.TILE_GO_BUTTON: Icon("M0-12a12 12 0 1 0 .1 0zM6 0h-12l5-5M-6 0l5 5", "#b5342a", "#fbe7e4"),
}
DIAL = (
    Icon("M-8-6a6 6 0 1 0 .1 0zM-2 0h16v6M8 0v5", "#7a5a12", "#f3d678"),
    Icon("M-7-10h14l6 8l-13 14l-13-14zM-13-2h26M-4-2l4 14l4-14", "#127a80", "#bfeef0"),
    Icon("M-12 10l-2-18l8 7l6-11l6 11l8-7l-2 18z", "#7a4bb3", "#e2d3f5"),
)
