"""The RPCs that read the log: the feed, records and proofs."""
