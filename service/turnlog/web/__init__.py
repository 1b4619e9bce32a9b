"""The HTTP ports: the RPCs by Connect and gRPC-Web, the pages for browsers, and the probes."""
