"""The RPCs that carry commands in, and views out."""
