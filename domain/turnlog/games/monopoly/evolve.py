"""How each fact changes the buildings, mortgages, pot and pauses."""

from collections.abc import MutableSequence

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.monopoly_common.model import evolve as shared


def evolve(state: pb.State, fact: Message) -> None:
    shared.evolve(state.common, fact)
    match fact:
        case parts.DecisionOpened():
            if fact.kind != "tax":
                state.assessed_worth = 0
        case parts.Paid():
            if fact.payment.pot:
                state.pot += fact.payment.amount if fact.payment.payer else -fact.payment.amount
            elif fact.payment.reason == parts.REASON_SALARY:
                _drop(fact.payment.payee, state.on_first_lap)
        case parts.TurnEnded():
            state.due_pauses.extend(state.booked_pauses)
            del state.booked_pauses[:]
        case parts.TurnStarted():
            del state.sellers[:]
            if state.due_pauses:
                others = set(state.due_pauses) - {fact.seat}
                state.due_pauses[:] = sorted(others, key=lambda seat: (seat < fact.seat, seat))
        case parts.AuctionOpened():
            if fact.space in state.forfeited:
                state.forfeited.remove(fact.space)
                state.forfeited_by = state.forfeited_by if state.forfeited else 0
        case parts.AuctionClosed():
            state.contested, state.contested_by = pb.BUILDING_UNSPECIFIED, 0
        case pb.Built():
            state.common.players[fact.seat - 1].cash -= fact.paid
            state.levels[fact.space] = fact.level
        case pb.BuildingsSold():
            state.common.players[fact.seat - 1].cash += fact.received
            for street, level in zip(fact.streets, fact.levels, strict=True):
                state.levels[street] = level
            if fact.bars_auction and fact.seat not in state.sellers:
                state.sellers.append(fact.seat)
        case pb.Mortgaged():
            state.common.players[fact.seat - 1].cash += fact.received
            state.mortgaged.append(fact.space)
        case pb.Redeemed():
            state.common.players[fact.seat - 1].cash -= fact.principal + fact.interest
            state.mortgaged.remove(fact.space)
        case pb.PauseBooked():
            state.booked_pauses.append(fact.seat)
        case pb.PauseEnded():
            state.due_pauses.remove(fact.seat)
        case pb.BuildingContested():
            state.contested, state.contested_by = fact.building, fact.seat
        case pb.TaxAssessed():
            state.assessed_worth = fact.worth
        case pb.MortgagesInherited():
            state.inherited.extend(fact.deeds)
        case pb.InheritanceSettled():
            del state.inherited[:]
        case pb.DeedsForfeited():
            state.forfeited.extend(fact.deeds)
            state.forfeited_by = fact.seat
        case parts.WentBankrupt():
            _went_bankrupt(state, fact)
        case pb.PotSeeded():
            state.pot += fact.amount
        case pb.FirstLapBegun():
            state.on_first_lap.extend(fact.seats)
        case parts.TableSet():
            state.levels.extend([0] * fact.spaces)


def _drop(seat: int, *lists: MutableSequence[int]) -> None:
    for seats in lists:
        if seat in seats:
            seats.remove(seat)


def _went_bankrupt(state: pb.State, fact: parts.WentBankrupt) -> None:
    _drop(fact.seat, state.booked_pauses, state.due_pauses, state.sellers, state.on_first_lap)
    if not fact.creditor:
        for deed in fact.goods.deeds:
            state.levels[deed] = 0
            if deed in state.mortgaged:
                state.mortgaged.remove(deed)
