"""Runs, their masks and results, and the quota's charges, in SQLite or PostgreSQL.

Importing this package does not import SQLAlchemy; `store.runs` does.
"""
