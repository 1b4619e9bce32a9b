"""Monopoly's colours and pictures, and its houses, hotels and mortgages."""

from turnlog.engine import Canvas, count
from turnlog.engine.drawing import INK, PAPER
from turnlog.games.monopoly.board import HOTEL
from turnlog.games.monopoly.estate import Position, Setup, worth
from turnlog.games.monopoly.presentation import narration
from turnlog.games.monopoly.rules.rent import is_owner_barred, usual_rent
from turnlog.monopoly_common.model.position import count_deeds, money
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.presentation import drawing
from turnlog.monopoly_common.presentation.drawing import Box, Theme, cell_of, glyph, outline


def _rents(deed: Space) -> list[str]:
    rents = [money(rent) for rent in deed.printed.rents]
    if deed.kind != "street":
        times = " times the dice" if deed.kind == "utility" else ""
        return [f"Rent with {n} owned: {rent}{times}" for n, rent in enumerate(rents, start=1)]
    return [
        f"Rent: {rents[0]}",
        f"With the whole group: {money(2 * deed.printed.rents[0])}",
        *(f"With {count(houses, 'house')}: {rents[houses]}" for houses in range(1, HOTEL)),
        f"With a hotel: {rents[HOTEL]}",
        f"Each building costs: {money(deed.printed.house_cost)}",
    ]


def _rent_now(position: Position, deed: Space) -> str:
    if deed.number in position.state.mortgaged[:]:
        return "mortgaged"
    if is_owner_barred(position, deed):
        return "no rent"
    working = usual_rent(position, deed)
    if deed.kind == "utility":
        return f"{working[0].total} × dice"
    return f"rent {money(working[-1].total)}"


THEME = Theme(
    title="MONOPOLY",
    subtitle="A circle is a token. A square marks a deed's owner.",
    middle="#dcebdd",
    ink="#23402c",
    paper=PAPER,
    icons={
        "railroad": outline("M-13-3h26M-13 3h26M-9-7v14M-3-7v14M3-7v14M9-7v14", INK),
        "utility": outline("M-11 6a11 13 0 0 1 22 0zM0 6l4-8", "#a86400", "#fdf3c0"),
        "tax": glyph("$", "#55606b"),
    },
    rents=_rents,
    rent_now=_rent_now,
)


def draw_board(setup: Setup) -> Canvas:
    return drawing.draw_ring(setup, THEME)


def draw(position: Position, canvas: Canvas) -> None:
    for street, level in enumerate(position.state.levels[:]):
        if level:
            canvas.part(_draw_buildings, cell_of(position, street).band, level)
    for deed in position.state.mortgaged:
        canvas.rect(*cell_of(position, deed).face, fill=INK, opacity=0.25)

    def note_on(seat: int) -> str:
        deeds = count(count_deeds(position, seat), "deed")
        return f"{deeds}, worth {money(worth(position, seat))}"

    drawing.draw_play(position, canvas, THEME, note_on, narration.news(position))


def _draw_buildings(canvas: Canvas, band: Box, level: int) -> None:
    """They follow the group's letter along the band. A hotel is one wide red building with an H."""

    def along(distance: float) -> tuple[float, float]:
        if band.width > band.height:
            return band.x + distance, band.centre[1]
        return band.centre[0], band.y + distance

    length = max(band.width, band.height)
    if level == HOTEL:
        x, y = along(length / 2 + 6)
        walls = [(-11, 8), (-11, -2), (-14, -2), (0, -11), (14, -2), (11, -2), (11, 8)]
        corners = [(x + across, y + down) for across, down in walls]
        canvas.polygon(corners, fill="#a3201a", stroke="#fff", stroke_width=1.5)
        canvas.text(x, y + 5.5, "H", 11, fill="#fff", font_weight=800)
        return
    for house in range(level):
        x, y = along(15 + (house + 0.5) * (length - 17) / 4)
        corners = [
            (x - 4.5, y + 5),
            (x - 4.5, y - 1),
            (x, y - 5),
            (x + 4.5, y - 1),
            (x + 4.5, y + 5),
        ]
        canvas.polygon(corners, fill="#14602f", stroke="#fff")
