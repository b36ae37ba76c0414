"""Runs, sequences, releases and the store's id."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    identity = op.create_table("identity", sa.Column("id", sa.Text, primary_key=True))
    op.bulk_insert(identity, [{"id": uuid.uuid4().hex}])
    op.create_table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("team", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("dataset", sa.Text, nullable=False),
        sa.Column("truth_digest", sa.Text, nullable=False),
        sa.Column("scoring_digest", sa.Text, nullable=False),
        sa.Column("protocol", sa.Text, nullable=False),
        sa.Column("tolerance", sa.Double, nullable=False),
        sa.Column("hidden", sa.Boolean, nullable=False),
        sa.Column("measures", sa.JSON, nullable=False),
        sa.Column("conversions", sa.JSON, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("sequence_count", sa.Integer, nullable=False),
        sa.Column("stored_count", sa.Integer, nullable=False),
        sa.Column("summary", sa.Text),
        sa.Column("score", sa.Double),
        sa.Column("sequence_names", sa.JSON, nullable=False),
        sa.UniqueConstraint("team", "name", name="runs_by_name"),
    )
    op.create_index("runs_by_score", "runs", ["dataset", "score"])
    op.create_table(
        "sequences",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("prediction_digest", sa.Text, nullable=False),
        sa.Column("kept_first", sa.Boolean, nullable=False),
        sa.Column("result", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "releases",
        sa.Column("run_id", sa.Text, primary_key=True),
        sa.Column("team", sa.Text, nullable=False),
        sa.Column("dataset", sa.Text, nullable=False),
        sa.Column("released", sa.Double, nullable=False),
    )
    op.create_index("releases_by_team", "releases", ["team", "dataset", "released"])
