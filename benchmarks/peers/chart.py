"""A bar chart of commands a second, as SVG."""

from collections.abc import Mapping, Sequence
from statistics import median

from turnlog.engine import Canvas
from turnlog.engine.drawing import INK

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 290, 70, 44, 26


def chart(title: str, rates: Mapping[str, Sequence[float]]) -> str:
    """A bar for each median, and a line from the slowest run to the fastest."""
    canvas = Canvas(WIDTH, TOP + ROW * len(rates) + 12)
    canvas.rect(0, 0, canvas.width, canvas.height, rx=8, fill="#fff")
    canvas.text(16, 27, title, 15, text_anchor="start", font_weight=700)
    scale = (WIDTH - LEFT - RIGHT) / max(max(runs) for runs in rates.values())
    for row, (name, runs) in enumerate(rates.items()):
        y, low, high = TOP + row * ROW, min(runs) * scale, max(runs) * scale
        colour = "#1f63b5" if name.startswith("turnlog") else "#9aa5b1"
        canvas.text(LEFT - 10, y + 14, name, 12, text_anchor="end")
        canvas.rect(LEFT, y, median(runs) * scale, ROW - 7, fill=colour)
        canvas.rect(LEFT + low, y + 9, high - low, 1.5, fill=INK)
        canvas.text(LEFT + high + 6, y + 14, f"{median(runs):,.0f}", 12, text_anchor="start")
    return canvas.svg() + "\n"
