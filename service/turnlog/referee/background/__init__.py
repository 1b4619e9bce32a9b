"""Work that a node does unasked: projections, deadlines, and following other nodes."""
