"""The HTTP ports: Connect, gRPC-Web, the pages, and the routes for probes."""
