"""How each fact changes the state."""

from google.protobuf.message import Message

from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def evolve(state: pb.State, fact: Message) -> None:
    match fact:
        case pb.PhaseOpened():
            state.phase = fact.phase
            state.decisions += 1
        case pb.TurnStarted():
            state.roller = fact.seat
            state.phase = pb.PHASE_ROLL
            state.decisions += 1
            state.extra_turn = False
            del state.dice[:]
        case pb.DiceRolled():
            state.dice[:] = fact.faces
        case pb.IncomePaid():
            state.towns[fact.payee - 1].coins += fact.amount
            if fact.payer:
                state.towns[fact.payer - 1].coins -= fact.amount
        case pb.EstablishmentBought():
            town = state.towns[fact.seat - 1]
            town.coins -= fact.paid
            town.establishments[fact.establishment] += 1
            state.supply[fact.establishment] -= 1
        case pb.LandmarkBuilt():
            town = state.towns[fact.seat - 1]
            town.coins -= fact.paid
            town.landmarks.append(fact.landmark)
        case pb.ExtraTurnEarned():
            state.extra_turn = True
        case pb.CardsSwapped():
            roller, other = state.towns[fact.seat - 1], state.towns[fact.other_seat - 1]
            _hand_over(fact.gave, roller, other)
            _hand_over(fact.took, other, roller)
        case pb.TownFounded():
            state.towns.add(coins=fact.coins, establishments=fact.establishments)
        case pb.SupplyLaid():
            state.supply.update(fact.piles)
        case pb.MatchWon():
            state.winner = fact.seat
            state.phase = pb.PHASE_UNSPECIFIED
            state.extra_turn = False


def _hand_over(card: str, giver: pb.Town, taker: pb.Town) -> None:
    taker.establishments[card] += 1
    giver.establishments[card] -= 1
    if not giver.establishments[card]:
        del giver.establishments[card]
