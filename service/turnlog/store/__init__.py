"""The eventsourcing application, its databases and its projections."""
