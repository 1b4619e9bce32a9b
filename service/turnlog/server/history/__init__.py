"""Reading a match's past: earlier states, catching up, exports and verdicts."""
