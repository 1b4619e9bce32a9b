"""Keys, receipts, the Merkle tree, checkpoints and cosignatures."""
