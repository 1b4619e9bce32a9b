"""The RPCs that create, seat, steer and find matches."""
