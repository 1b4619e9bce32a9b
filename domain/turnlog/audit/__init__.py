"""Records, signatures, verification and the Merkle tree."""
