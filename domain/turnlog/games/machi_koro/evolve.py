"""How each fact changes the state."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def evolve(state: pb.State, fact: Message) -> None:
    if step := STEPS.get(type(fact)):
        step(state, fact)


def _phase_opened(state: pb.State, fact: pb.PhaseOpened) -> None:
    state.phase = fact.phase
    state.decisions += 1


def _turn_started(state: pb.State, fact: pb.TurnStarted) -> None:
    state.roller = fact.seat
    state.phase = pb.PHASE_ROLL
    state.decisions += 1
    state.extra_turn = False
    del state.dice[:]


def _dice_rolled(state: pb.State, fact: pb.DiceRolled) -> None:
    state.dice[:] = fact.faces[:]


def _income_paid(state: pb.State, fact: pb.IncomePaid) -> None:
    state.towns[fact.payee - 1].coins += fact.amount
    if fact.payer:
        state.towns[fact.payer - 1].coins -= fact.amount


def _establishment_bought(state: pb.State, fact: pb.EstablishmentBought) -> None:
    town, card = state.towns[fact.seat - 1], fact.establishment
    town.coins -= fact.paid
    town.establishments[card] += 1
    state.supply[card] -= 1


def _landmark_built(state: pb.State, fact: pb.LandmarkBuilt) -> None:
    town = state.towns[fact.seat - 1]
    town.coins -= fact.paid
    town.landmarks.append(fact.landmark)


def _extra_turn_earned(state: pb.State, fact: pb.ExtraTurnEarned) -> None:
    state.extra_turn = True


def _cards_swapped(state: pb.State, fact: pb.CardsSwapped) -> None:
    roller, other = state.towns[fact.seat - 1], state.towns[fact.other_seat - 1]
    _hand_over(fact.gave, roller, other)
    _hand_over(fact.took, other, roller)


def _town_founded(state: pb.State, fact: pb.TownFounded) -> None:
    state.towns.add(coins=fact.coins, establishments=fact.establishments)


def _supply_laid(state: pb.State, fact: pb.SupplyLaid) -> None:
    state.supply.update(fact.piles)


def _match_won(state: pb.State, fact: pb.MatchWon) -> None:
    state.winner = fact.seat
    state.phase = pb.PHASE_UNSPECIFIED
    state.extra_turn = False


def _hand_over(card: str, giver: pb.Town, taker: pb.Town) -> None:
    taker.establishments[card] += 1
    giver.establishments[card] -= 1
    if not giver.establishments[card]:
        del giver.establishments[card]


STEPS: dict[type[Message], Callable[[pb.State, Any], None]] = {
    pb.PhaseOpened: _phase_opened,
    pb.TurnStarted: _turn_started,
    pb.DiceRolled: _dice_rolled,
    pb.IncomePaid: _income_paid,
    pb.EstablishmentBought: _establishment_bought,
    pb.LandmarkBuilt: _landmark_built,
    pb.ExtraTurnEarned: _extra_turn_earned,
    pb.CardsSwapped: _cards_swapped,
    pb.TownFounded: _town_founded,
    pb.SupplyLaid: _supply_laid,
    pb.MatchWon: _match_won,
}
