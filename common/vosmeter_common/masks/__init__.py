"""The encodings in which masks travel, and the row runs that they are decoded to."""
