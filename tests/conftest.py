import os

import pytest

import vosmeter
from tests.support.postgres import Postgres
from tests.support.servers import Server

# For the tests' own gRPC and HTTP clients. The SDK needs no such help.
os.environ["no_proxy"] = "127.0.0.1,localhost,::1"


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session", params=["embedded", "remote"])
def client(request):
    is_remote = request.param == "remote"
    with (
        vosmeter.connect(request.getfixturevalue("server").address)
        if is_remote
        else vosmeter.embedded() as opened
    ):
        yield opened


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as cluster:
        yield cluster
