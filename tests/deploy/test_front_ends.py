"""Behind real nginx, and from grpcurl."""

import base64
import contextlib
import json
import socket
import time

import numpy as np
import pytest

import vosmeter
from tests.support.programs import DEPLOY, output_of, replaced, running, write_certificate
from tests.support.servers import Server, eventually, free_address
from vosmeter.clips import Clip

_MAIN_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    include vosmeter.conf;
}
"""


def is_listening(address):
    with contextlib.suppress(ConnectionError), socket.create_connection(address.split(":")):
        return True
    return False


@pytest.fixture(scope="module")
def replica():
    with Server("--max-connection-seconds", 1) as started:
        yield started


@pytest.fixture(scope="module")
def proxied(replica, tmp_path_factory):
    folder, address = tmp_path_factory.mktemp("nginx"), free_address()
    write_certificate(folder)
    places = {
        "127.0.0.1:50051;": f"{replica.address};",
        "127.0.0.1:50052;": f"{replica.address};",
        "listen 443": f"listen {address}",
        "/etc/vosmeter": folder,
    }
    (folder / "vosmeter.conf").write_text(replaced((DEPLOY / "nginx/vosmeter.conf").read_text(), places))
    (folder / "nginx.conf").write_text(_MAIN_CONFIG)
    with running("nginx", "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"):
        eventually(lambda: is_listening(address))
        with vosmeter.connect(address, tls=vosmeter.Tls(folder / "tls.crt"), timeout=20) as client:
            yield client


def test_a_long_stream_passes_nginx_whole_and_live(replica, proxied):
    clip = list(Clip("long", frames=150, speckle=0.03))

    def score(client, pause):
        with client.sequence("long", measures="J,F") as sequence:
            for number, masks in enumerate(clip):
                pending = sequence.add(number, *masks)
                if number == 75:
                    assert pending.result().frame == 75
                    time.sleep(pause)
        return sequence.result

    calls = replica.metric("grpc_server_started_total")
    with vosmeter.embedded() as embedded:
        assert score(proxied, pause=2) == score(embedded, pause=0)  # past the connection's maximum age
    assert replica.metric("grpc_server_started_total") == calls + 1  # so the SDK replayed nothing
    assert replica.metric("vosmeter_received_bytes_total") > 10 * 2**20


def test_a_refusal_keeps_its_reason_through_nginx(proxied):
    with pytest.raises(vosmeter.NotFoundError, match="absent"):
        proxied.manifest("absent")
    with pytest.raises(vosmeter.InvalidInputError) as caught, proxied.sequence("bad") as sequence:
        sequence.add(0, np.ones((4, 4), int), truth=np.ones((5, 5), int))
    assert caught.value.reason is vosmeter.Reason.SIZE_MISMATCH


def test_more_streams_than_nginx_takes_by_default_are_all_answered(proxied):
    mask = np.ones((4, 4), int)
    with contextlib.ExitStack() as stack:
        options = {"protocol": "all-frames", "measures": "J"}
        sequences = [stack.enter_context(proxied.sequence(f"s{index}", **options)) for index in range(140)]
        pendings = [each.add(0, mask, truth=mask) for each in sequences]
        assert [each.result().objects[1].j for each in pendings] == [1] * 140


def test_grpcurl_scores_a_sequence_by_reflection(server):
    def masks(*labels):
        raw = {"heightPixels": 2, "widthPixels": 2, "bytesPerLabel": 1}
        return {"labelMap": {"mask": {"raw": raw | {"labels": base64.b64encode(bytes(labels)).decode()}}}}

    frame = {"number": 0, "prediction": masks(1, 1, 1, 0), "truth": masks(1, 1, 1, 1)}
    messages = (
        {"config": {"name": "square", "protocol": "all-frames", "measures": ["MEASURE_J"]}},
        {"batch": {"frames": [frame]}},
        {"finish": {"framesSent": 1}},
    )
    for service in output_of("grpcurl", "-plaintext", server.address, "list").split():
        assert "rpc " in output_of("grpcurl", "-plaintext", server.address, "describe", service)
    call = ("-plaintext", "-d", "@", server.address, "vosmeter.v1.ScorerService/ScoreSequence")
    printed = output_of("grpcurl", *call, input="\n".join(map(json.dumps, messages)))
    scores, summary = json.loads("[" + printed.replace("\n}\n{", "\n},{") + "]")
    assert scores["scores"]["frames"][0]["objects"][0]["j"] == 0.75
    assert summary["summary"]["result"]["measures"][0]["mean"] == 0.75
