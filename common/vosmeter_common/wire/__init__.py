"""The gRPC contract in Python: generated stubs, and conversions to and from them."""
