"""Masks that are kept until a release, results by their terms, refunds, and each run's size."""

import hashlib
import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_STORED_BYTES = """
UPDATE runs SET stored_bytes = length(CAST(sequence_names AS TEXT)) + length(CAST(conversions AS TEXT)) +
    (SELECT coalesce(sum(length(result)), 0) FROM sequences WHERE run_id = runs.id AND NOT runs.hidden)
"""
# When a run was released or completed without a charge was not recorded, so its creation stands in.
_RELEASED = """
UPDATE runs SET released = coalesce((SELECT released FROM releases WHERE run_id = runs.id), created)
WHERE summary IS NOT NULL OR (stored_count = sequence_count AND NOT hidden)
"""


def upgrade() -> None:
    """Add the new tables and columns, and move each sequence's result to `results`."""
    op.add_column("runs", sa.Column("released", sa.Double))
    op.add_column("runs", sa.Column("failure", sa.JSON))
    op.add_column("runs", sa.Column("stored_bytes", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("runs", sa.Column("lease_holder", sa.Text))
    op.add_column("runs", sa.Column("lease_end", sa.Double, nullable=False, server_default="0"))
    op.create_index("runs_by_size", "runs", ["team", "stored_bytes"])
    op.execute(_STORED_BYTES)
    op.execute(_RELEASED)

    op.add_column("releases", sa.Column("run_name", sa.Text))
    op.add_column("releases", sa.Column("refunded", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute("UPDATE releases SET run_name = (SELECT name FROM runs WHERE id = releases.run_id)")

    op.create_table(
        "masks",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("messages", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "results",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("terms", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("result", sa.LargeBinary, nullable=False),
    )
    connection = op.get_bind()
    listing = sa.text("SELECT id, truth_digest, scoring_digest, protocol, tolerance FROM runs")
    copying = sa.text(
        "INSERT INTO results SELECT run_id, :terms, name, result FROM sequences WHERE run_id = :id"
    )
    for run_id, *facts in connection.execute(listing).all():
        terms = hashlib.sha256(json.dumps(facts).encode()).hexdigest()
        connection.execute(copying, {"id": run_id, "terms": terms})
    with op.batch_alter_table("sequences") as sequences:
        sequences.drop_column("result")
        sequences.add_column(sa.Column("part_count", sa.Integer, nullable=False, server_default="0"))
