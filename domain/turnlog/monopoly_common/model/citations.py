"""Each game numbers the shared rules in its own way."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, slots=True)
class Citations:
    """The id that one game's rulebook gives to each shared rule."""

    starting_cash: str
    shuffle: str
    turn_order: str
    roll: str
    third_double: str
    salary: str
    card: str
    card_move: str
    card_debts: str

    buy: str
    bidding: str
    least_bid: str
    most_bid: str
    auction_won: str
    auction_unsold: str
    rent: str
    rent_claim: str

    trade: str
    offer_form: str
    offer_life: str
    trade_check: str
    trade_debts: str = ""
    """For debts beyond the open one, if that is not `trade_check` too."""

    go_to_jail: str
    jail_fine: str
    jail_card: str
    jail_roll: str
    last_jail_roll: str

    debt: str
    bankruptcy: str
    bankrupt_to_seat: str
    bankrupt_to_bank: str
    bankrupt_to_several: str
    out_of_play: str
    resigning: str
    last_seat: str
    round_limit: str
    goal: str = ""
    """Only a game that can be won by reaching GO has one."""
