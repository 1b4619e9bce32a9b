"""The pictures on the cards. Each is a path in a square of 24, drawn with a round pen."""

from turnlog.engine import Canvas
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

HOUSE = "M3 12L12 4l9 8M6 10v10h12V10M10 20v-5h4v5"
ICONS = {
    "wheat": "M12 22V6M12 6Q9 4 12 1q3 3 0 5M12 11Q6 11 6 6q6 0 6 5q0-5 6-5q0 5-6 5"
    "M12 17Q6 17 6 12q6 0 6 5q0-5 6-5q0 5-6 5",
    "cow": "M7 6h10l1 9q1 6-6 6t-6-6ZM7 6Q4 5 4 2M17 6q3-1 3-4"
    "M6.5 9L2 9.5l4 2.5M17.5 9l4.5.5l-4 2.5M6.5 15h11M10 18h.1M14 18h.1M9.5 11h.1M14.5 11h.1",
    "bread": "M2 15q0-8 10-8t10 8q0 3-3 3H5q-3 0-3-3M8 8.5L6.5 13M13 7.5L11.5 13M18 9l-1.5 4",
    "cup": "M4 9h13v6q0 4-5 4H9q-5 0-5-4ZM17 11h2q2 0 2 2t-4 3M3 22h16M8 2q2 2 0 4M13 2q2 2 0 4",
    "gear": "M12 5a7 7 0 1 0 .1 0M12 9.5a2.5 2.5 0 1 0 .1 0M12 2v3M12 19v3M2 12h3M19 12h3"
    "M5 5l2 2M17 17l2 2M5 19l2-2M17 7l2-2",
    "tower": "M7 22V7l5-5l5 5v15ZM4 22h16M11 9h2M11 13h2M11 17h2",
    "factory": "M2 21V10l6 4v-4l6 4V3h5v18ZM6 18h2M11 18h2M2 21h20",
    "fruit": "M12 8Q4 5 4 13t8 8q8 0 8-8t-8-5M12 8q0-4 2-6M13 5q3-3 6-1q-2 3-6 1",
}
LANDMARKS = {
    pb.POWER_TWO_DICE: "M6 3h12v14H6ZM6 10h12M9 14h.1M15 14h.1M8 17l-3 5M16 17l3 5M7 20h10",
    pb.POWER_BONUS_COIN: "M5 8h14l1 13H4ZM9 11V6q0-3 3-3t3 3v5",
    pb.POWER_EXTRA_TURN: "M12 2a8 8 0 1 0 .1 0M12 2v16M4 10h16M6.5 4.5l11 11M17.5 4.5l-11 11"
    "M12 10L7 22h10Z",
    pb.POWER_REROLL: "M12 7L7 22M12 7l5 15M9.5 15h5M12 6h.1M8 2Q5 6 8 10M16 2q3 4 0 8",
}


def draw_icon(canvas: Canvas, path: str, x: float, y: float, size: float, colour: str) -> None:
    """With its middle at (x, y)."""
    where = f"translate({x - size / 2:g} {y - size / 2:g}) scale({size / 24:.2f})"
    pen = {"stroke": colour, "stroke_linecap": "round", "stroke_linejoin": "round"}
    canvas.shape("path", "", d=path, transform=where, fill="none", stroke_width=1.7, **pen)


def draw_coin(canvas: Canvas, x: float, y: float, number: int, size: float) -> None:
    """With the number on it in text of that size."""
    canvas.circle(x, y, size * 0.85, fill="#f6c945", stroke="#a86400", stroke_width=1.2)
    canvas.text(x, y + size * 0.36, number, size, font_weight=700)
