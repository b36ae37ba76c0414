"""Flags, variables and the config file."""

import pytest

import vosmeter
from vosmeter_server.hosting.specs import DatasetSpec
from vosmeter_server.service.settings import load_settings


def test_a_flag_wins_over_a_variable_and_that_over_the_file(tmp_path, monkeypatch):
    path = tmp_path / "vosmeter.yaml"
    path.write_bytes(
        "\ufeffworkers: 1\r\nmax_streams: 1\r\ncache_mib: 1\r\nmetrics: off\r\ntokens: tokens.txt\r\n"
        "datasets:\r\n  2017:\r\n    path: truth\r\n    sequences: [007, no]\r\n"
        "    measures: j,f\r\n".encode()
    )
    monkeypatch.setenv("VOSMETER_WORKERS", "2")
    monkeypatch.setenv("VOSMETER_MAX_STREAMS", "2")
    monkeypatch.setenv("VOSMETER_DATASET", "val=a=b")
    settings = load_settings(config=path, workers=3, dataset=())
    assert (settings.workers, settings.max_streams, settings.cache_mib) == (3, 2, 1)
    assert (settings.metrics, settings.tokens) == ("off", tmp_path / "tokens.txt")
    assert settings.datasets == {
        "2017": DatasetSpec(path=tmp_path / "truth", sequences=("007", "no"), measures=("J", "F")),
        "val": DatasetSpec(path="a=b"),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: {test: {path: t, hiden: true}}", "hiden"),
        ("datasets: {test: {path: t, quota: 3}}", "needs hidden"),
        ("datasets: {test: {path: t, hidden: true}}", "protocol"),
        ("datasets: {test: {path: t, hidden: , protocol: sav}}", "boolean"),
        ("datasets: {test: {path: t, hidden: true, protocol: sav}, test: {path: t}}", "twice"),
        ("datasets: {val: {path: t, hidden: true, protocol: sav}}", "once"),
        ("datasets: {test: {path: t, opens: 20300601}}", "opens: give a time with its zone"),
        ("datasets: {test: {path: t, closes: 2030-06-01}}", "closes: give a time with its zone"),
        ("token: tokens.txt", "token"),
        ("tokens:", "needs a path"),
        ("store: postgresql://me:s3cret@127.0.0.1/runs: [", "line 1"),
        ("store:postgresql://me:s3cret@127.0.0.1/runs", "setting: value"),
        ("store: [postgresql://me:s3cret@127.0.0.1/runs]", "store"),
    ],
)
def test_a_slip_in_the_file_is_refused_and_shows_no_password(tmp_path, text, message):
    (tmp_path / "vosmeter.yaml").write_text(text)
    with pytest.raises(vosmeter.InvalidInputError, match=message) as refused:
        load_settings(config=tmp_path / "vosmeter.yaml", dataset=("val=truth",))
    assert "s3cret" not in str(refused.value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("listen", "127.0.0.1:65536"),
        ("listen", "50051"),
        ("listen", "off"),
        ("metrics", "127.0.0.1:65536"),
        ("metrics", "127.0.0.1:"),
        ("max_connection_seconds", "3000000"),
        ("max_connection_seconds", "inf"),
        ("datasets", "val=truth"),
    ],
)
def test_a_value_that_the_server_cannot_use_is_refused_by_name(monkeypatch, name, value):
    monkeypatch.setenv(f"VOSMETER_{name.upper()}", value)
    with pytest.raises(vosmeter.InvalidInputError, match=name):
        load_settings()


def test_a_tilde_that_names_no_user_is_part_of_the_path(tmp_path):
    (tmp_path / "vosmeter.yaml").write_text("tokens: ~old-tokens.txt")
    settings = load_settings(config=tmp_path / "vosmeter.yaml", dataset=("val=~old-truth",))
    assert (settings.tokens, str(settings.datasets["val"].path)) == (
        tmp_path / "~old-tokens.txt",
        "~old-truth",
    )
