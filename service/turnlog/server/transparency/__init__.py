"""Signing receipts and checkpoints, and having witnesses cosign them."""
