from random import Random

from google.protobuf.message import Message

from turnlog import engine
from turnlog.engine import Awaited, Outcome, Refusal, copy_of, ranks_by, require
from turnlog_whist import whist_pb2 as pb

Setup = engine.Setup[pb.Options, None]
Position = engine.Position[pb.State, pb.Options, None]
Table = engine.Table[pb.State, pb.Options, None]

RULEBOOK = """
summary = "Two teams play five tricks."
secrets = "Only its owner sees a hand."
decisions.play = { asks = "Which card?", default = "The first that may be played." }
options.no_trumps = "Spades are an ordinary suit. Default: they are trumps."
[rules.Play]
WHIST-1 = "Each seat is dealt five cards. Seats 1 and 3 play against seats 2 and 4."
WHIST-2 = "Seat 1 leads. Each in turn plays a card, of the suit that was led if it can."
WHIST-3 = "The highest trump, or else the highest card of that suit, wins. Its seat leads next."
WHIST-4 = "The team with more tricks wins."
"""
RANKS, HIDDEN = "TJQKA", "?"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]


def hand(state: pb.State, seat: int) -> list[str]:
    return state.hands[seat - 1].cards[:]


def trick(state: pb.State) -> list[str]:
    return state.played[4 * len(state.takers) :]


def player_of(state: pb.State, place: int) -> int:
    """The seat at a place in the present trick, where 0 is the lead."""
    leader = state.takers[-1] if state.takers else 1
    return (leader + place - 1) % 4 + 1


def playable(state: pb.State, seat: int) -> list[str]:
    led = [card[1] for card in trick(state)[:1]]
    return [card for card in hand(state, seat) if card[1] in led] or hand(state, seat)


class Whist(engine.Game[pb.State, pb.Options, None]):
    id = "whist"
    name = "Whist"
    seats = range(4, 5)
    rulebook = engine.Rulebook.parse(RULEBOOK)
    messages = pb

    # Rules

    def setup(self, table: Table) -> None:
        cards = table.dice.shuffled(DECK)
        for seat in table.all_seats:
            table.emit("WHIST-1", pb.Dealt(seat=seat, cards=cards[5 * seat - 5 : 5 * seat]))

    def decide(self, table: Table, seat: int, command: Message) -> None:
        assert isinstance(command, pb.Play)
        if command.card not in playable(table.state, seat):
            raise Refusal("WHIST-2", "Play a card of your own, and follow suit if you can.")
        table.emit("WHIST-2", pb.Played(seat=seat, card=command.card))
        if len(cards := trick(table.state)) == 4:
            trumps, led = "" if table.options.no_trumps else "S", cards[0][1]
            powers = [(card[1] == trumps, card[1] == led, RANKS.index(card[0])) for card in cards]
            winner = player_of(table.state, powers.index(max(powers)))
            table.emit("WHIST-3", pb.TrickWon(seat=winner))

    def evolve(self, state: pb.State, fact: Message) -> None:
        match fact:
            case pb.Dealt():
                state.hands.add(cards=fact.cards)
            case pb.Played():
                state.hands[fact.seat - 1].cards.remove(fact.card)
                state.played.append(fact.card)
            case pb.TrickWon():
                state.takers.append(fact.seat)

    def awaited(self, position: Position) -> list[Awaited]:
        state = position.state
        return [Awaited(player_of(state, len(trick(state))), "play", len(state.played))]

    def legal(self, position: Position, seat: int) -> list[Message]:
        is_awaited = seat == self.awaited(position)[0].seat
        return [pb.Play(card=card) for card in playable(position.state, seat)] if is_awaited else []

    def default(self, position: Position, seat: int) -> Message:
        return self.legal(position, seat)[0]

    def check(self, position: Position) -> None:
        state = position.state
        cards = [*state.played, *(card for own in state.hands for card in own.cards)]
        require(len(state.hands) == 4 and sorted(cards) == sorted(DECK), "hands", "is misdealt")
        require(len(state.takers) == len(state.played) // 4, "takers", "needs one for each trick")
        require(set(state.takers) <= {1, 2, 3, 4}, "takers", "must be seats")
        for place in range(4):
            left = 5 - len(state.takers) - (place < len(trick(state)))
            require(len(hand(state, player_of(state, place))) == left, "hands", "is uneven")

    def variants(self, seats: int) -> list[pb.Options]:
        return [pb.Options(no_trumps=True)]

    # Teams and scores

    def seat_teams(self, setup: Setup) -> list[list[int]]:
        return [[1, 3], [2, 4]]

    def standing(self, position: Position) -> list[int]:
        takers = position.state.takers
        return [sum(taker % 2 == seat % 2 for taker in takers) for seat in position.all_seats]

    def seat_scores(self, position: Position) -> list[int]:
        return self.standing(position)

    def outcome(self, position: Position) -> Outcome | None:
        is_over = len(position.state.takers) == 5
        return Outcome("WHIST-4", ranks_by(self.standing(position))) if is_over else None

    # Secrets

    def view(self, position: Position, viewer: int) -> pb.State:
        state = copy_of(position.state)
        for seat, own in enumerate(state.hands, start=1):
            if seat != viewer:
                own.cards[:] = [HIDDEN] * len(own.cards)
        return state

    def redact(self, fact: Message, viewer: int) -> Message:
        if isinstance(fact, pb.Dealt) and fact.seat != viewer:
            return pb.Dealt(seat=fact.seat)
        return fact

    def sample_hidden(self, position: Position, viewer: int, rng: Random) -> pb.State:
        state = copy_of(position.state)
        seen = [*state.played, *(hand(state, viewer) if viewer else [])]
        unseen = [card for card in DECK if card not in seen]
        rng.shuffle(unseen)
        for seat, own in enumerate(state.hands, start=1):
            if seat != viewer:
                own.cards[:] = [unseen.pop() for _ in own.cards]
        return state

    # Words

    def figures(self, position: Position, seat: int) -> dict[str, int | str]:
        state = position.state
        on_table = {player_of(state, place): card for place, card in enumerate(trick(state))}
        return {
            "Tricks": self.standing(position)[seat - 1],
            "Played": on_table.get(seat, "nothing"),
            "Hand": " ".join(hand(state, seat)) or "empty",
        }
