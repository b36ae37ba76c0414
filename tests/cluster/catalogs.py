"""A data set as the server loads it, without a server."""

from vosmeter_server.evaluation import Workers
from vosmeter_server.hosting.loading import load_catalog
from vosmeter_server.hosting.specs import DatasetSpec


def hosted(cache_bytes=2**20, **spec):
    with Workers(1) as workers:
        return load_catalog({"val": DatasetSpec(**spec)}, cache_bytes, workers).named("val")
