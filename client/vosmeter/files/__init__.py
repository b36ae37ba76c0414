"""Scores whole data sets from files or arrays: pair a prediction with what is expected, then stream it."""
