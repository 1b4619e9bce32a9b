"""One servicer for each group of RPCs. The protos say what each RPC promises."""
