"""The tables as the newest migration leaves them."""

import sqlalchemy as sa

REVISION = "0002"
metadata = sa.MetaData()

# One row. Replicas compare its id, and lock it to charge a quota.
identity = sa.Table("identity", metadata, sa.Column("id", sa.Text, primary_key=True))

runs = sa.Table(
    "runs",
    metadata,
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
    # Kept with the run, so that it can name what it lacks after its data set has changed or gone.
    sa.Column("sequence_names", sa.JSON, nullable=False),
    sa.Column("released", sa.Double),
    sa.Column("failure", sa.JSON(none_as_null=True)),
    # What counts towards the team's limit.
    sa.Column("stored_bytes", sa.BigInteger, nullable=False, server_default="0"),
    # The replica that scores its masks, and until when others leave that to it.
    sa.Column("lease_holder", sa.Text),
    sa.Column("lease_end", sa.Double, nullable=False, server_default="0"),
    sa.UniqueConstraint("team", "name", name="runs_by_name"),
    sa.Index("runs_by_size", "team", "stored_bytes"),
    sa.Index("runs_by_score", "dataset", "score"),
)

sequences = sa.Table(
    "sequences",
    metadata,
    sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("prediction_digest", sa.Text, nullable=False),
    sa.Column("kept_first", sa.Boolean, nullable=False),
    # Its rows in `masks`. There are none on a visible data set, or from before migration 0002.
    sa.Column("part_count", sa.Integer, nullable=False, server_default="0"),
)

masks = sa.Table(
    "masks",
    metadata,
    sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    # A MessagePack list of `KeptMasks.messages`.
    sa.Column("messages", sa.LargeBinary, nullable=False),
)

# By `Terms.key`, so that a re-score changes nothing until it is whole.
results = sa.Table(
    "results",
    metadata,
    sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("terms", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("result", sa.LargeBinary, nullable=False),
)

# No foreign key: a charge outlives its run.
releases = sa.Table(
    "releases",
    metadata,
    sa.Column("run_id", sa.Text, primary_key=True),
    sa.Column("team", sa.Text, nullable=False),
    sa.Column("dataset", sa.Text, nullable=False),
    sa.Column("released", sa.Double, nullable=False),
    sa.Column("run_name", sa.Text),
    sa.Column("refunded", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index("releases_by_team", "team", "dataset", "released"),
)
