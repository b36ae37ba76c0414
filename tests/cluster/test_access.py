"""Tokens, TLS, and what a server off loopback allows."""

import os
import threading
from types import SimpleNamespace

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

import vosmeter
from tests.cluster.clips import boxes
from tests.cluster.forks import ForkedServer
from tests.support.cli import run_cli
from tests.support.programs import write_certificate
from tests.support.servers import eventually, free_address, in_process
from vosmeter._transport import replicas
from vosmeter._transport.targets import is_local
from vosmeter_common.tokens import Caller, Role, add_token, read_tokens
from vosmeter_common.wire.v1.runs_pb2 import ListRunsRequest
from vosmeter_common.wire.v1.runs_pb2_grpc import RunServiceStub
from vosmeter_server.hosting.runs import Runs
from vosmeter_server.service.access import Access
from vosmeter_server.service.backend import Backend
from vosmeter_server.service.settings import load_settings


def score(client):
    with client.sequence("clip") as sequence:
        for number, labels in enumerate(boxes(1, 3)):
            sequence.add(number, labels, truth=labels)
    return sequence.result.j.mean


def test_tokens_admit_from_when_they_are_made_until_they_are_revoked(tmp_path):
    path = tmp_path / "tokens.txt"
    first = run_cli("token", "red", "--tokens", path).stdout.strip()
    assert first not in path.read_text()
    assert path.stat().st_mode & 0o777 == 0o600
    with ForkedServer("--tokens", path, "--store", f"sqlite:///{tmp_path}/runs.db") as server:

        def is_admitted(token):
            outcomes = set()
            with vosmeter.connect(server.address, token=token) as client:
                for call in (client.datasets, client.runs, lambda: score(client)):
                    try:
                        call()
                        outcomes.add(True)
                    except vosmeter.AuthenticationError:
                        outcomes.add(False)
            (outcome,) = outcomes
            return outcome

        stored_hash = path.read_text().split(":")[1].strip()
        assert [is_admitted(each) for each in (first, None, first[:-1], stored_hash)] == [True, *[False] * 3]
        second = add_token(path, Caller("blue", Role.ORGANISER))
        assert is_admitted(second)
        path.write_text(path.read_text().splitlines()[1])
        assert (is_admitted(first), is_admitted(second)) == (False, True)
        with grpc.insecure_channel(server.address) as channel:
            health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health.SERVING
        assert first not in server.log


def test_a_damaged_token_file_admits_nobody_and_is_not_quoted(tmp_path, caplog):
    path = tmp_path / "tokens.txt"
    token = add_token(path, Caller("red", Role.PARTICIPANT))
    access = Access(path, trusts_anyone=True)
    path.write_text(f"{path.read_text()}blue participant {token}\n")
    with pytest.raises(vosmeter.UnavailableError):
        access.caller([("authorization", f"Bearer {token}")])
    assert "line 2" in caplog.text
    assert token not in caplog.text


def test_an_edit_is_noticed_where_ctime_is_the_time_of_creation(tmp_path, monkeypatch):
    path, stat = tmp_path / "tokens.txt", os.stat
    header = [("authorization", f"Bearer {add_token(path, Caller('red', Role.PARTICIPANT))}")]
    access = Access(path, trusts_anyone=False)

    def as_on_windows(self):
        status = stat(self)
        return SimpleNamespace(
            st_ino=1, st_size=status.st_size, st_mtime_ns=status.st_mtime_ns, st_ctime_ns=1
        )

    with monkeypatch.context() as patch:
        patch.setattr(type(path), "stat", as_on_windows)
        assert access.caller(header).team == "red"
        path.write_text(path.read_text().replace("red", "tan"))
        os.utime(path, (0, 0))
        assert access.caller(header).team == "tan"


def test_one_team_cannot_take_all_streams(tokens, caplog):
    def opened(team):
        return vosmeter.connect(address, token=tokens[team], timeout=1)

    caplog.set_level("INFO", "vosmeter")
    with in_process(tokens=tokens["path"], max_streams=4) as address, opened("red") as red:
        held = [red.sequence("clip") for _ in range(2)]
        for each in held:
            each.add(0, boxes(1, 1)[0])
        eventually(lambda: all(each.frames_answered for each in held))
        with pytest.raises(vosmeter.OverloadedError, match="'red' has the 2 streams"):
            score(red)
        with vosmeter.connect(address, token=tokens["blue"]) as blue:
            assert score(blue) == 1
    assert {each.team for each in caplog.records if each.message == "refused"} == {"red"}


def test_which_targets_are_on_this_machine():
    local = ["localhost:1", "127.0.0.1:1", "127.8.8.8", "[::1]:1", "dns:///localhost:1", "ipv4:127.0.0.1:1"]
    local += ["unix:/run/a.sock", "0.0.0.0:1"]
    other = ["scorer:1", "localhost.example:1", "127.0.0.1.example:1", "192.0.2.1:1", "[2001:db8::1]:1"]
    other += ["dns://192.0.2.1/localhost:1", "xds:///localhost", "ipv4:127.0.0.1:1,192.0.2.1:1"]
    assert [each for each in local + other if is_local(each)] == local


def test_a_token_goes_to_another_machine_in_the_clear_only_if_asked(tokens, monkeypatch, caplog):
    monkeypatch.setattr(replicas, "is_local", lambda _: False)
    with in_process(tokens=tokens["path"]) as address:
        with vosmeter.connect(address, token=tokens["red"], connect_timeout=0.2) as client:
            for call in (client.datasets, lambda: score(client)):
                with pytest.raises(vosmeter.UnavailableError, match="--no-tls"):
                    call()
        with vosmeter.connect(address, token=tokens["red"], tls=False) as client:
            assert score(client) == 1
        with vosmeter.connect(address) as client, pytest.raises(vosmeter.AuthenticationError):
            client.datasets()


def test_one_teams_calls_do_not_all_come_before_anothers(tokens, monkeypatch):
    arrived, served, is_store_back = [], [], threading.Event()

    def page(_, caller, *__):
        is_store_back.wait(30)
        served.append(caller.team)
        return []

    caller_of = Backend.caller
    monkeypatch.setattr(Backend, "caller", lambda *given: arrived.append(1) or caller_of(*given))
    monkeypatch.setattr(Runs, "page", page)
    with in_process(tokens=tokens["path"]) as address, grpc.insecure_channel(address) as channel:
        list_runs, calls = RunServiceStub(channel).ListRuns.future, []
        for team, count in ("red", 100), ("blue", 1):
            metadata = [("authorization", f"Bearer {tokens[team]}")]
            calls.extend(list_runs(ListRunsRequest(), metadata=metadata) for _ in range(count))
            eventually(lambda: len(arrived) == len(calls))
        is_store_back.set()
        assert [each.exception() for each in calls] == [None] * 101
    assert served.index("blue") < 50


def test_a_call_to_this_machine_takes_no_proxy(server):
    variables = {name: value for name, value in os.environ.items() if name.lower() != "no_proxy"}
    variables |= dict.fromkeys(("https_proxy", "grpc_proxy"), f"http://{free_address()}")
    assert run_cli("health", "--server", server.address, env=variables).returncode == 0


def test_a_token_file_survives_an_editor(tmp_path):
    path = tmp_path / "tokens.txt"
    add_token(path, Caller("red", Role.PARTICIPANT))
    path.write_bytes(f"\ufeff# teams\r\n\r\n{path.read_text().strip()}  # Ada".encode())
    add_token(path, Caller("blue", Role.ORGANISER))
    assert [caller.team for caller in read_tokens(path).values()] == ["red", "blue"]
    with pytest.raises(vosmeter.InvalidInputError):
        add_token(path, Caller("red organiser", Role.PARTICIPANT))


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "192.0.2.1", "scorer", "localhost.example"])
def test_off_loopback_hosted_data_and_runs_need_tokens_or_the_opt_out(host):
    hosting = {"listen": f"{host}:1", "dataset": ("val=truth",)}
    with pytest.raises(vosmeter.MisconfiguredError, match="--allow-anonymous"):
        load_settings(**hosting)
    assert not load_settings(**hosting, tokens="tokens.txt").trusts_anyone
    assert load_settings(**hosting, allow_anonymous=True).trusts_anyone
    access = Access(None, trusts_anyone=load_settings(listen=f"{host}:1").trusts_anyone)
    assert access.team(()) is None
    with pytest.raises(vosmeter.PermissionDeniedError, match="--allow-anonymous"):
        access.caller(())


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]", "localhost"])
def test_on_loopback_anyone_is_a_participant(host):
    access = Access(None, trusts_anyone=load_settings(listen=f"{host}:1").trusts_anyone)
    assert access.caller(()) == Caller("default", Role.PARTICIPANT)


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """Each is its own authority."""
    folder = tmp_path_factory.mktemp("tls")
    for name in ("server", "client", "stranger"):
        write_certificate(folder / name)
    return folder


@pytest.mark.parametrize("mutual", [False, True])
def test_tls(certificates, mutual):
    def tls(authority, own=None):
        names = [f"{authority}/tls.crt", *([f"{own}/tls.crt", f"{own}/tls.key"] if own else [])]
        return vosmeter.Tls(*(str(certificates / name) for name in names))

    options = ["--tls-cert", certificates / "server/tls.crt", "--tls-key", certificates / "server/tls.key"]
    options += ["--tls-client-ca", certificates / "client/tls.crt"] if mutual else []
    refused = [tls("server"), tls("server", "stranger")] if mutual else [None, tls("stranger")]
    with ForkedServer(*options) as server:
        with vosmeter.connect(server.address, tls=tls("server", "client" if mutual else None)) as client:
            assert score(client) == 1
        for each in refused:
            with vosmeter.connect(server.address, tls=each, timeout=0.3) as client:  # noqa: SIM117
                with pytest.raises((vosmeter.UnavailableError, vosmeter.DeadlineError)):
                    client.datasets()
