"""What games of deeds and dice share: moving, cards, jail, auctions, trades and debts.

A game subclasses `game.DeedsGame`, and says where its rules differ in a `variant.Variant`.
The shared commands, facts and state are the protobuf package `turnlog.deeds.v1`.
"""
