"""Hosted data sets and runs, as the SDK sees them."""
