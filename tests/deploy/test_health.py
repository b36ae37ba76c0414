import signal

import pytest

from tests.support.cli import run_cli
from tests.support.programs import write_certificate
from tests.support.servers import Server, eventually


def test_a_serving_replica(server):
    done = run_cli("health", "--server", server.address)
    assert (done.returncode, done.stdout) == (0, f"{server.address} SERVING\n")


def test_one_replica_that_is_frozen_draining_or_gone_fails_the_check(server):
    def second_status(*options):
        done = run_cli("health", "--server", f"{server.address},{other.address}", *options)
        assert done.returncode == 1
        return done.stdout.splitlines()[1].split()[1]

    with Server("--drain-delay-seconds", 100) as other:
        other.process.send_signal(signal.SIGSTOP)
        assert second_status("--timeout", 0.3) == "DEADLINE_EXCEEDED:"
        other.process.send_signal(signal.SIGCONT)
        other.process.terminate()
        eventually(lambda: "draining" in other.log)
        assert second_status() == "NOT_SERVING"
    assert second_status() == "UNAVAILABLE:"


def test_it_speaks_tls_and_needs_no_token(tmp_path):
    write_certificate(tmp_path)
    certificate, tokens = tmp_path / "tls.crt", tmp_path / "tokens.txt"
    run_cli("token", "team", "--tokens", tokens)
    with Server("--tls-cert", certificate, "--tls-key", tmp_path / "tls.key", "--tokens", tokens) as server:
        assert run_cli("health", "--server", server.address, "--tls-ca", certificate).returncode == 0
        assert run_cli("health", "--server", server.address).returncode == 1


@pytest.mark.parametrize("timeout", ["0", "inf"])
def test_a_timeout_out_of_range_is_refused(server, timeout):
    done = run_cli("health", "--server", server.address, "--timeout", timeout)
    assert (done.returncode, "--timeout" in done.stderr) == (2, True)
