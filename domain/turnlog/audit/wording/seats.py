"""What a verdict proves about each seat, in words that a player can be sent."""

from collections.abc import Callable, Sequence

from turnlog.audit.transparency.signing import key_id
from turnlog.engine import count, listing
from turnlog.v1 import verdict_pb2 as pb

MOST_LISTED = 5

_WITHOUT_THE_PLAYER = {
    pb.INTERVENTION_KIND_TIMEOUT: "the clock moved for it",
    pb.INTERVENTION_KIND_FORFEIT: "it was lost by running out of time",
    pb.INTERVENTION_KIND_REMOVAL: "the operator removed its player",
    pb.INTERVENTION_KIND_BOT_MOVE: "a bot moved for it",
    pb.INTERVENTION_KIND_RETURN: "the operator gave it back",
    pb.INTERVENTION_KIND_NEW_KEY: "the operator replaced its key",
    pb.INTERVENTION_KIND_WITHHELD: "it was named as withholding its first link",
}
_LEFT_TO_TRUST = (
    "Only a player's own device and receipts can show that a key is theirs, that none of their "
    "moves was dropped, that no link was asked for early, and that the end was not replaced. "
    "The operator could see decks and secret choices."
)


def seat_findings(
    verdict: pb.Verdict, shows_dice: Callable[[int], bool] = lambda seat: True
) -> list[str]:
    """A line for each seat. Where no seat has a key, one line says what holds for them all."""
    if not any(seat.public_key for seat in verdict.seats):
        touched = (seat for seat in verdict.seats if seat.interventions)
        return [
            "No seat has a key, so who sent each move rests on the operator's word.",
            *(f"Seat {seat.seat}. {_without_the_player(seat)}" for seat in touched),
        ]
    lines = []
    for seat in verdict.seats:
        dice = _dice(seat, verdict.scope) if shows_dice(seat.seat) else ""
        sentences = (_moves(seat, verdict.scope), dice, _without_the_player(seat))
        lines.append(" ".join(filter(None, sentences)))
    return [*lines, _LEFT_TO_TRUST]


def _moves(seat: pb.SeatVerdict, scope: pb.Scope.ValueType) -> str:
    name = f"Seat {seat.seat}"
    if seat.bot:
        return f"{name} was the operator's bot."
    if not seat.public_key:
        return f"{name} has no key, so who sent its moves rests on the operator's word."
    key = f"key {key_id(seat.public_key)} from entry {seat.enrolled_seq}"
    if scope == pb.SCOPE_CHAIN_ONLY:
        return f"{name} has {key}. Its signatures can be checked once the match is over."
    if not seat.signed_entries:
        return f"{name} has {key}, which has signed nothing."
    entries = count(seat.signed_entries, "entry", "entries")
    seen = f"which also vouches for the history up to entry {seat.vouched_seq}"
    if later := seat.entries_by_later_keys:
        return (
            f"{name} signed {entries} with {key}, {seen}. A later key signed {later:,} more, and "
            "only the operator's word says that it was the player's."
        )
    return f"{name} signed all that it did itself, {entries}, with {key}, {seen}."


def _dice(seat: pb.SeatVerdict, scope: pb.Scope.ValueType) -> str:
    kinds = (
        (seat.dice_by_own_link, "its own link, which nobody else could foresee until it was sent"),
        (seat.dice_by_other_link, "another seat's link, which that seat and the operator could "
         "foresee together"),
        (seat.dice_at_start, "the first links, which the operator saw before it started the match"),
        (seat.dice_without_link, "no link, so the operator could foresee the roll"),
    )  # fmt: skip
    parts = [f"{number:,} came with {source}" for number, source in kinds if number]
    unchecked = "" if scope == pb.SCOPE_FULL else ", whose values are not yet checked"
    return f"Of its dice{unchecked}, {'; '.join(parts)}." if parts else ""


def _without_the_player(seat: pb.SeatVerdict) -> str:
    parts = [f"{_WITHOUT_THE_PLAYER[each.kind]} {_where(each.seqs)}" for each in seat.interventions]
    return f"Without its player, on the operator's word, {'; '.join(parts)}." if parts else ""


def _where(seqs: Sequence[int]) -> str:
    if len(seqs) > MOST_LISTED:
        return f"in {len(seqs):,} entries from {seqs[0]} to {seqs[-1]}"
    return f"in {'entry' if len(seqs) == 1 else 'entries'} {listing(seqs)}"
