"""One move, stage by stage. It is worked out before it is played, so bots and menus can look."""

from google.protobuf.message import Message

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.games.aeroplane_chess.board import (
    CROSSED,
    FINISH,
    HANGAR,
    HOME_ENTRY,
    JUMP,
    PAD,
    RING,
    SHORTCUT_END,
    SHORTCUT_START,
    is_own_colour,
    square,
)
from turnlog.games.aeroplane_chess.fleets import Plane, Position, fleet, on_ring


class Flight:
    """What a legal move would cause: `facts`, each with its rule, and the plane's `progress`."""

    def __init__(self, position: Position, move: pb.Move) -> None:
        self._position = position
        self._seat, self._plane, self._die = position.state.mover, move.plane, position.state.die
        self._enemies = on_ring(position, position.seats_after(self._seat))
        self.progress = fleet(position, self._seat)[move.plane]
        self.facts: list[tuple[str, Message]] = []

        if self.progress == HANGAR:
            self._leg("AIR-9", pb.LEG_LAUNCH, [PAD])
        elif stack := self._stack_in_the_way():
            self._meet(stack)
        else:
            self._walk()
            if self._touch_down("AIR-12", "AIR-17") and not move.stay:
                self._fly_on()

    def _stack_in_the_way(self) -> int | None:
        """The progress of the nearest enemy stack that the roll would carry the plane past."""
        passed = range(self.progress + 1, self.progress + self._die)
        blocks = self._position.board.stacks_block
        return next((p for p in passed if blocks and len(self._enemies_at(p)) > 1), None)

    def _meet(self, stack: int) -> None:
        if self._die == 6:
            self._leg("AIR-18", pb.LEG_PERCH, list(range(self.progress + 1, stack + 1)))
        else:
            self._leg("AIR-21", pb.LEG_REBOUND, self._there_and_back(stack))
            self._touch_down("AIR-23", "AIR-24")

    def _walk(self) -> None:
        end = self.progress + self._die
        if end > FINISH:
            self._leg("AIR-32", pb.LEG_BOUNCE, self._there_and_back(FINISH))
        else:
            self._leg("AIR-10", pb.LEG_WALK, list(range(self.progress + 1, end + 1)))
        if end == FINISH:
            self.facts.append(("AIR-31", pb.PlaneFinished(seat=self._seat, plane=self._plane)))

    def _there_and_back(self, turn: int) -> list[int]:
        end = max(PAD, 2 * turn - self.progress - self._die)
        return [*range(self.progress + 1, turn), *range(turn, end - 1, -1)]

    def _fly_on(self) -> None:
        if self.progress == SHORTCUT_START:
            if self._shortcut("AIR-27") and self._position.board.jump_after_shortcut:
                self._jump("AIR-27")
        elif is_own_colour(self.progress) and self.progress != HOME_ENTRY:
            self._jump("AIR-25")
            if self.progress == SHORTCUT_START:
                self._shortcut("AIR-28")

    def _jump(self, rule: str) -> None:
        self._leg(rule, pb.LEG_JUMP, [self.progress + JUMP])
        self._touch_down("AIR-13", "AIR-24")

    def _shortcut(self, rule: str) -> bool:
        self._leg(rule, pb.LEG_SHORTCUT, [SHORTCUT_END])
        board = self._position.board
        if board.crossing_capture and (opposite := board.opposite[self._seat]):
            column = enumerate(fleet(self._position, opposite))
            crossed = [Plane(opposite, number, p) for number, p in column if p == CROSSED]
            self._send_back("AIR-30", pb.SETBACK_CROSSING, crossed)
        return self._touch_down("AIR-13", "AIR-24")

    def _touch_down(self, capture_rule: str, collision_rule: str) -> bool:
        """Deal with the enemies under the plane. Returns whether the plane came through."""
        enemies = self._enemies_at(self.progress)
        if len(enemies) > 1 and self._position.board.stacks_block:
            own = Plane(self._seat, self._plane, self.progress)
            self._send_back(collision_rule, pb.SETBACK_COLLISION, [*enemies, own])
            self.progress = HANGAR
            return False
        self._send_back("AIR-39" if len(enemies) > 1 else capture_rule, pb.SETBACK_CAPTURE, enemies)
        return True

    def _enemies_at(self, progress: int) -> list[Plane]:
        colour = self._position.board.colours[self._seat]
        return self._enemies.get(square(colour, progress), []) if progress in RING else []

    def _leg(self, rule: str, leg: pb.Leg.ValueType, path: list[int]) -> None:
        moved = pb.PlaneMoved(
            seat=self._seat,
            plane=self._plane,
            leg=leg,
            origin=self.progress,
            path=path,
            die=self._die,
        )
        self.facts.append((rule, moved))
        self.progress = path[-1]

    def _send_back(self, rule: str, setback: pb.Setback.ValueType, planes: list[Plane]) -> None:
        self.facts += [(rule, sent_back(plane, setback, self._seat)) for plane in planes]


def sent_back(plane: Plane, setback: pb.Setback.ValueType, mover: int) -> pb.PlaneSentBack:
    return pb.PlaneSentBack(
        seat=plane.seat, plane=plane.number, origin=plane.progress, setback=setback, mover=mover
    )
