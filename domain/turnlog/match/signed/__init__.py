"""Seats with keys: their signatures and hash chains. Nothing here needs a game's rules.

A signature is judged with no read: once a seat has a key, the head carries a `Signing` with the
keys, the latest links, and the hashes since the oldest open decision. The signature is in the
sealed body, since a public one would let a rival test guesses at a secret choice.

A game never learns of links: it only marks the decisions that may draw. The marks are in the
headers, so a device knows from the chain alone when its link is due, and the operator cannot get
one early by asking.
"""
