"""The pictures on the spaces. Each is about 28 across, around the origin."""

from collections.abc import Mapping
from typing import NamedTuple

from turnlog.engine import Canvas
from turnlog.engine.drawing import INK


class Icon(NamedTuple):
    path: str
    colour: str
    fill: str = "none"

    def draw(self, canvas: Canvas, x: float, y: float, scale: float = 1) -> None:
        where = f"translate({x:.1f} {y:.1f}) scale({scale:g})"
        pen = {"stroke": self.colour, "stroke_linejoin": "round", "stroke_linecap": "round"}
        canvas.shape(
            "path", "", d=self.path, transform=where, fill=self.fill, stroke_width=2, **pen
        )


ICONS: Mapping[str, Icon] = {
    "go": Icon("M-22 0l14-12v7h29v10h-29v7z", "#b5342a", "#f0665c"),
    "jail": Icon("M-16-14h32v28h-32zM-8-14v28M0-14v28M8-14v28", INK, "#f7c98b"),
    "free_parking": Icon("M-14-14h28v28h-28zM-4 8v-16h5a5 5 0 0 1 0 10h-5", "#1f63b5", "#dbe9fa"),
    "go_to_jail": Icon("M-11-2h22v16h-22zM-7-2v-5a7 7 0 0 1 14 0v5M0 4v4", INK),
    "chance": Icon("M-6-6q0-6 6-6t6 6q0 3-3 5t-3 5M0 10v1", "#c2571a"),
    "community_chest": Icon(
        "M-12 9v-12q0-6 6-6h12q6 0 6 6v12zM-12-1h24M0-3v5", "#1f63b5", "#dbe9fa"
    ),
}
