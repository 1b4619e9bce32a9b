"""The gRPC server: servicers, auth, limits, error mapping and telemetry."""
