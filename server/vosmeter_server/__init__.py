"""The scorer and the gRPC service around it."""
