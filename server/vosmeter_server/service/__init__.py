"""The gRPC service: messages in, messages out, status codes."""
