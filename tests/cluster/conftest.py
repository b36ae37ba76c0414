import pytest

import vosmeter
from tests.cluster.clips import clips, scores, write
from vosmeter_common.tokens import Caller, Role, add_token


@pytest.fixture(params=["sqlite", "postgresql"])
def store_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/new/runs.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def truth(tmp_path_factory):
    return write(tmp_path_factory.mktemp("truth"), clips(seed=1))


@pytest.fixture(scope="session")
def prediction(tmp_path_factory):
    return write(tmp_path_factory.mktemp("prediction"), clips(seed=2))


@pytest.fixture(scope="session")
def expected(truth, prediction):
    """What scoring the files gives."""
    return scores(vosmeter.evaluate(truth, prediction).to_dict())


@pytest.fixture(scope="session")
def tokens(tmp_path_factory):
    """The file's path, and a token for each team."""
    path = tmp_path_factory.mktemp("access") / "tokens.txt"
    roles = {"red": Role.PARTICIPANT, "blue": Role.PARTICIPANT, "staff": Role.ORGANISER}
    return {"path": path} | {team: add_token(path, Caller(team, role)) for team, role in roles.items()}
