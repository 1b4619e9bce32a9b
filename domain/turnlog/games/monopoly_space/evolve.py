"""How each fact changes the colonies, the piles and the resources."""

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as parts
from turnlog.monopoly_common.model import evolve as shared
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as pb


def evolve(state: pb.State, fact: Message) -> None:
    shared.evolve(state.common, fact)
    match fact:
        case parts.DiceRolled():
            state.warps = 0
        case parts.TurnStarted():
            state.dome_built = False
        case pb.ResourcesOffered():
            state.resource_offers.append(fact.offer)
        case pb.ResourcesBought():
            buyer = state.common.players[fact.seat - 1]
            buyer.cash -= fact.paid
            buyer.resources += fact.count
            del state.resource_offers[0]
        case pb.ResourceOfferSkipped():
            del state.resource_offers[0]
        case pb.ResourcesMoved():
            _add(state, fact.giver, -fact.count)
            _add(state, fact.taker, fact.count)
        case pb.ResourceOrdered():
            state.resource_order.CopyFrom(fact.order)
        case pb.ResourceDelivered():
            _add(state, fact.taker, 1)
            state.ClearField("resource_order")
        case pb.DomeBuilt():
            state.common.players[fact.seat - 1].resources -= fact.resources
            colony = state.colonies[fact.seat - 1]
            colony.small_domes += fact.size == pb.DOME_SIZE_SMALL
            colony.large_domes += fact.size == pb.DOME_SIZE_LARGE
            state.dome_built = True
        case pb.Warped():
            state.common.players[fact.seat - 1].cash -= fact.paid
            state.warps += 1
        case pb.DeedSold():
            state.common.players[fact.seat - 1].cash += fact.received
            state.common.owners[fact.space] = 0
        case parts.WentBankrupt():
            state.colonies[fact.seat - 1].Clear()
            state.ClearField("resource_order")
        case parts.TableSet():
            state.colonies.extend(pb.Colony() for _ in range(fact.seats))
            state.piles.extend([0] * fact.spaces)


def _add(state: pb.State, holder: pb.Holder, number: int) -> None:
    if holder.seat:
        state.common.players[holder.seat - 1].resources += number
    elif holder.pile:
        state.piles[holder.pile] += number
