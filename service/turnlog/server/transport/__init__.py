"""The ports: gRPC and HTTP. Both hand their calls to the dispatcher."""
