"""Load control: every limit on a caller, and how the server is shared.

Each step of a call, from one `await` to the next, is timed and charged to a `Share`, which belongs
to a `Tenant`. Wherever work has to wait, it waits in a `FairQueue`: for the event loop (`turns`),
for a commit, for a thread or a worker (`slots`).
`limits` and `quotas` refuse what would only pile up, and `overruns` stops a game's code that hangs.
"""
