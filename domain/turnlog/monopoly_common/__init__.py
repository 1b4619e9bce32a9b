"""What Monopoly and Monopoly Space share: moving, cards, jail, auctions, trades and debts.

A game subclasses `game.DeedsGame`, and says where its rules differ in a
`model.variant.Variant`. The shared commands, facts and state are the protobuf package
`turnlog.deeds.v1`.
"""
