"""Checks what a caller asks to have added to its views."""

from turnlog.engine import is_plain, require
from turnlog.match.display import Display
from turnlog.registry.languages import Languages
from turnlog.v1 import display_pb2

MAX_NAMES, MAX_NAME = 64, 40


def checked_display(wanted: display_pb2.Display, languages: Languages) -> Display:
    names = tuple(wanted.seat_names)
    require(len(names) <= MAX_NAMES, "display.seat_names", f"holds at most {MAX_NAMES} names")
    for index, name in enumerate(names):
        place = f"display.seat_names[{index}]"
        require(len(name) <= MAX_NAME, place, f"must be at most {MAX_NAME} characters")
        require(is_plain(name), place, "must hold no control characters")
    parts = wanted.scene, wanted.compact, wanted.questions, wanted.panels
    return Display(wanted.board, wanted.forms, names, languages.find(wanted.locale), *parts)
