"""Every finding that a verdict can have, by its part, in the order in which they are told.

docs/reference/verdicts.md says when each applies. `make messages` gives the Go verifier a copy.
"""

from turnlog.engine.words import template
from turnlog.v1 import verdict_pb2 as pb

_ANSWER = {
    "answer_untrusted": template(
        "Without the server's key, nothing shows that these were the real moves or dice."
    ),
    "answer_evicted": template(
        "Nothing shows that you played this match, because your seat was taken from you in "
        "{entries}."
    ),
    "answer_scripted": template("The dice could be chosen by hand, so they prove nothing."),
    "answer_position": template(
        "The operator gave the position that play began from, and could have favoured a seat "
        "whatever the dice did."
    ),
    "answer_unplayed": template("Play never began, so no dice were rolled."),
    "answer_unfinished": template("The dice can be checked once the match is over."),
    "answer_unchanged": template(
        "Nobody changed the dice during play, but the operator could foresee them."
    ),
    "answer_old_signed": template(
        "Nobody changed a die once it was rolled, but this older version of signed play let the "
        "operator steer the rolls."
    ),
    "answer_foreseen": template(
        "The operator could foresee the dice for {who}, and could have picked them."
    ),
    "answer_partly": template(
        "The operator could foresee some of the dice for {who}, and could have picked those."
    ),
    "answer_no_dice": template("No die was rolled for {who} after the opening."),
    "answer_discards": template(
        "Nobody could choose the dice for {who}, but the operator could have seen a roll and "
        "thrown it away."
    ),
    "answer_safe": template(
        "After the opening, nobody could know or choose a die for {who} before the device with "
        "the seat's key sent the roll."
    ),
    "your_seat": template("Your receipt is for {entries}, so here “you” means seat {number}."),
}
_UNPROVED = {
    "untrusted_key": template(
        "It is signed by key {name}, which came from the record itself. Give the server's "
        "public.key, to learn whether the server wrote it."
    ),
    "moves_unjudged": template(
        "The moves were not checked against the rules of the game, so an illegal move or a wrong "
        "winner would pass here. `turnlog verify` checks them."
    ),
    "scripted": template("This match was set up to let its callers give the rolls."),
    "position": template(
        "The operator gave the starting position, and the order of any decks in it."
    ),
    "position_shuffled": template(
        "The operator gave the starting position. The cards that nobody had seen were then "
        "shuffled."
    ),
    "origin": template(
        "The operator says that the position comes from {entries} of match {name}. This record "
        "cannot show that."
    ),
    "server_only": template(
        "The server alone chose the secret number behind every die and shuffle. It could have "
        "tried many, and kept one that it liked."
    ),
    "contributed": template(
        "Besides the server, {who} added chance to the dice and shuffles. The operator could "
        "still have picked them, if whoever joined last was its helper or its invention."
    ),
    "old_signed": template(
        "In this older version of signed play, the operator could get a player's secret for a "
        "roll a turn early, and then choose among rolls."
    ),
    "dice_open": template(
        "The operator could foresee {number:# die|# dice} for {who}, and could have picked or "
        "steered the faces."
    ),
    "dice_rival": template(
        "Other seats rolled {number:# die|# dice} for {who}. Together with the operator, they "
        "could foresee the faces."
    ),
    "dice_start": template(
        "The opening rolled {number:# die|# dice} for {who}. The operator saw the faces before it"
        " started the match."
    ),
    "shuffle_open": template(
        "The operator could foresee what was shuffled or picked at random for {who} in {entries}."
    ),
    "shuffle_start": template(
        "The opening, in {entries}, shuffled or picked at random for all the seats. The operator "
        "saw the outcome before it started the match."
    ),
    "later_key": template(
        "Key {name} signed {entries} for {who}. Only the operator's word says that this key was "
        "the player's."
    ),
    "no_keys": template("No seat has a key, so who sent each move rests on the operator's word."),
    "no_key": template(
        "There was no key for {who}, so who sent those moves rests on the operator's word."
    ),
    "bot": template(
        "The operator's bot played for {who}, and the operator could have chosen its moves."
    ),
    "key_owner": template(
        "Nothing here shows whose device signed for {who}. Only a player's receipt for enrolling "
        "the key can show that."
    ),
    "refused": template(
        "The operator saw each move and its dice first. It could have delayed or refused some, and "
        "so biased even the rolls that stand. Only a player's own device knows of a refused move."
    ),
    "operator_chose": template(
        "The operator set the board, the options and the time limits, and could see decks and "
        "secret choices. The times, the players' names and what it refused are its own word."
    ),
    "no_receipt": template(
        "With no kept receipt, nothing shows that this is the history that the players saw, or "
        "all of it."
    ),
    "receipt_reach": template(
        "The kept receipts pin the history up to {entries}. The operator could have cut off or "
        "replaced what came later."
    ),
}
_HAPPENED = {
    "unfinished": template("The match is unfinished, so there may be later entries."),
    "won": template("{who} won the match as it was played."),
    "no_winner": template("Play ended with no winner."),
    "entry_limit": template(
        "The match stopped in {entries}, at the limit that the operator had set."
    ),
    "agreed_end": template("The match ended by agreement, in {entries}."),
    "called_off": template(
        "The operator called the match off in {entries}, when it could see how play stood."
    ),
    "expired": template(
        "The lobby expired in {entries}. That nobody started in time is the operator's word."
    ),
    "abandoned": template(
        "The match was ended in {entries} because nobody was playing, which is the operator's word."
    ),
    "game_fault": template(
        "The match was called off in {entries} for a fault in the game's code, which is the "
        "operator's claim."
    ),
    "fault_here": template("The game's code fails here too."),
    "fault_not_here": template(
        "The game's code does not fail here. Either it has been mended since, or the claim is "
        "false."
    ),
    "voided": template("The operator ruled the match void, in {entries}."),
    "awarded": template(
        "The operator ruled in {entries} that the win goes to {who}, whatever was played."
    ),
    "evicted": template(
        "The seat that your receipt is for was taken away in {entries}, and any key of yours went"
        " with it."
    ),
    "lobby_removal": template("The operator put a player out of the lobby in {entries}."),
    "dropped_seats": template(
        "The match started in {entries} without {number:# empty seat|# empty seats}. That nobody "
        "came is the operator's word."
    ),
    "reopened": template(
        "A first start was given up in {entries}, because the operator says that a player was "
        "away. It could have seen that opening, and disliked it."
    ),
    "withheld": template(
        "The operator says in {entries} that the start waited in vain for {who}. It could have "
        "seen the opening, and disliked it."
    ),
    "discardable": template(
        "A roll may have been due from {who} when the clock or the operator stepped in, in "
        "{entries}. If one was sent, the operator could see its dice and throw it away."
    ),
    "held": template(
        "Another seat moved after {who} had signed a roll and before it counted, in {entries}. "
        "The operator could have held the roll back, knowing its dice."
    ),
    "timeout": template(
        "The clock moved for {who} in {entries}. That no move came in time is the operator's word."
    ),
    "forfeit": template(
        "{who} lost the seat by running out of time, in {entries}. That no move came in time is "
        "the operator's word."
    ),
    "removal": template("The operator removed {who} from play in {entries}."),
    "bot_move": template("The operator's bot moved for {who} in {entries}."),
    "forced_move": template(
        "The referee made forced moves for {who} in {entries}. That the player asked for them is "
        "the operator's word."
    ),
    "time_given": template("The operator gave {who} more time in {entries}."),
    "vacation": template("{who} went on vacation in {entries}, which stopped that seat's clock."),
    "return": template("The operator gave the seat back to {who} in {entries}."),
    "new_key": template("The operator replaced the key for {who} in {entries}."),
    "gave_up": template("{who} resigned or left, in {entries}."),
    "take_back": template("Play was taken back by agreement, in {entries}."),
    "paused": template("The operator paused play in {entries}, which stopped the clocks."),
    "restored": template(
        "The operator says in {entries} that it restored a backup. Earlier play may have been "
        "lost, and its dice seen."
    ),
    "outage": template(
        "The operator gave back {span} for outages in {entries}. That it was down is its own word."
    ),
    "ahead_of_receipt": template(
        "The server signed for {entries} {span} before the time that the entry bears. Its clock "
        "stepped back, or it dated entries ahead to run a clock out."
    ),
    "ahead_of_witness": template(
        "The witness {name} saw {entries} {span} before the time that the entry bears. A clock "
        "was wrong, or the operator dated entries ahead to run a clock out."
    ),
}
_PROVED = {
    "checked_all": template("Every hash, move and die was checked."),
    "checked_dice": template("Every hash, signature and die was checked."),
    "checked_moves": template(
        "Every hash and move was checked. The dice were not: their seed is secret until the end."
    ),
    "checked_chain": template(
        "Only the hashes and the public part of each entry were checked. The dice stay secret "
        "until the match ends."
    ),
    "signer": template("Signed on {time} by the trusted key {name}."),
    "in_log": template(
        "Its last entry is in the server's signed log of {number:# entry|# entries}."
    ),
    "witnessed": template(
        "The witness {name} saw that entry in the log {place} by {time}. Only an audit shows that"
        " the log holds no second history of this match."
    ),
    "receipt": template("It agrees with the kept receipt for {entries}."),
    "locked": template(
        "Every die and shuffle follows from secret numbers that were locked in before the first "
        "move."
    ),
    "your_key": template(
        "Your receipt shows that key {name}, which {who} enrolled in {entries}, is yours."
    ),
    "enrolled": template("{who} enrolled key {name} in {entries}."),
    "signed": template(
        "{who} signed {number:# entry|# entries} with key {name}: all but those that are listed as "
        "made for the seat. The key also vouches for the history up to {entries}."
    ),
    "first_key": template("Key {name}, which {who} enrolled, signed {entries}."),
    "dice_own": template(
        "Nobody could know or choose {number:# die|# dice} for {who} before the seat's own device"
        " sent the roll."
    ),
    "shuffle_own": template(
        "Nobody could foresee what was shuffled or picked at random for {who} in {entries}, "
        "before the seat's own device sent the move."
    ),
}

PARTS = {
    pb.VERDICT_PART_ANSWER: _ANSWER,
    pb.VERDICT_PART_UNPROVED: _UNPROVED,
    pb.VERDICT_PART_HAPPENED: _HAPPENED,
    pb.VERDICT_PART_PROVED: _PROVED,
}
SENTENCES = {kind: (part, text) for part, texts in PARTS.items() for kind, text in texts.items()}
HEADINGS = {
    pb.VERDICT_PART_UNPROVED: template("What is not proved"),
    pb.VERDICT_PART_HAPPENED: template("What happened in the match"),
    pb.VERDICT_PART_PROVED: template("What was checked"),
}
