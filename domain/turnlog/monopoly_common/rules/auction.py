"""Auctions: bidders are asked in turn until one is left."""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Bound, Refusal, Wide, copy_of, say, sentences
from turnlog.monopoly_common.model.position import Position, Table, ask, money, player
from turnlog.monopoly_common.model.variant import Question


def auction_deed(table: Table, rule: str, deed: int, bidders: Sequence[int]) -> None:
    table.emit(rule, pb.AuctionOpened(space=deed, bidders=bidders))
    call_next(table)


def least_bids(position: Position, seat: int) -> dict[int, int]:
    """The least that the seat may bid, for each street that it may name."""
    track = position.board
    to_beat = position.state.common.auction.high_bid + track.bid_step
    reserves = track.variant.reserves(position, seat)
    return {street: max(to_beat, reserve) for street, reserve in reserves.items()}


def bid(table: Table, seat: int, command: pb.Bid) -> None:
    cite, auction, cash = table.board.cite, table.state.common.auction, player(table, seat).cash
    least = least_bids(table, seat).get(command.street)
    if least is None:
        raise Refusal(cite.least_bid, "A bid for a deed names no street.")
    if command.amount < least:
        too_low = say("Bid at least {least}.", least=money(least))
        high = say("The high bid is {bid}.", bid=money(auction.high_bid))
        raise Refusal(cite.least_bid, sentences(too_low, high if auction.high_bidder else ""))
    if command.amount > cash:
        raise Refusal(
            cite.most_bid, "You cannot bid more than the {money} you have.", money=money(cash)
        )
    table.emit(cite.bidding, pb.BidPlaced(seat=seat, amount=command.amount, street=command.street))
    call_next(table)


def drop_out(table: Table, seat: int, command: pb.PassAuction) -> None:
    table.emit(table.board.cite.bidding, pb.BidderPassed(seat=seat))
    call_next(table)


def call_next(table: Table) -> None:
    """A bid sends its seat to the back, so it is next only when all the others have passed."""
    cite, auction = table.board.cite, table.state.common.auction
    if not auction.bidders:
        table.emit(cite.auction_unsold, pb.AuctionClosed())
    elif auction.bidders[0] == auction.high_bidder:
        won = copy_of(auction)
        table.emit(cite.auction_won, pb.AuctionClosed(winner=won.high_bidder, amount=won.high_bid))
        table.board.variant.award(table, won)
    else:
        ask(table, auction.bidders[0], "auction")


def choices(position: Position, seat: int) -> Iterator[Message | Wide]:
    yield pb.PassAuction()
    cash = player(position, seat).cash
    for street, least in least_bids(position, seat).items():
        if least <= cash:
            yield Wide(pb.Bid(amount=least, street=street), [Bound("amount", least, cash)])


AUCTION = Question(
    reminder=say("First bid in the auction, or pass."),
    answers={pb.Bid: bid, pb.PassAuction: drop_out},
    choices=choices,
    default=lambda position, seat: pb.PassAuction(),
    fits=lambda position, seat: position.state.common.auction.bidders[:1] == [seat],
    holds_trades=True,
)
