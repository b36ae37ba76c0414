"""Runs, their sequences and the quota's ledger, in SQLite or PostgreSQL.

Importing this package does not import SQLAlchemy; `store.runs` does.
"""
