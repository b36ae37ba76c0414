"""Hosted data sets and the rules of runs: what each caller may do and learn. Nothing here knows of gRPC."""
