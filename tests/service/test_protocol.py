"""The contract, spoken with the generated stubs alone."""

import json
import signal

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support import png_writer
from tests.support.cli import run_cli
from tests.support.servers import Server, eventually
from tests.support.streams import (
    Request,
    call,
    config,
    converse,
    finish,
    frame,
    held_open,
    raw,
    reason_of,
    square,
    with_long_answers,
)
from vosmeter_common import limits
from vosmeter_common.wire.v1.masks_pb2 import Mask

WHOLE = [config(), frame(0), frame(1, raw(square(at=5))), frame(2), finish(3)]
OVERFLOW = Mask(
    runs={
        "height_pixels": 32,
        "width_pixels": 40,
        "lengths": b"\xff" * 4,
        "labels": b"\1",
        "bytes_per_label": 1,
    }
)
BOMB = Mask(png=png_writer.container(60_000, 60_000, 8, png_writer.GREY, b""))


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as opened:
        yield opened


@pytest.fixture(scope="module")
def small_server():
    with Server("--max-streams", 2, env={"VOSMETER_IDLE_SECONDS": "2"}) as running:
        yield running


def health_of(channel):
    return health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=30).status


def test_every_frame_is_answered_in_order_and_the_summary_comes_last(channel):
    responses, made = converse(channel, WHOLE)
    assert made.code() is StatusCode.OK
    frames = [each for response in responses[:-1] for each in response.scores.frames]
    assert [(each.number, each.objects[0].j) for each in frames] == [(0, 1), (1, 121 / 167), (2, 1)]
    assert responses[-1].summary.result.measures[0].mean == 121 / 167


@pytest.mark.parametrize(
    ("requests", "code", "reason", "text"),
    [
        ([frame(0)], StatusCode.INVALID_ARGUMENT, "message-order", "not the config"),
        ([config(), config()], StatusCode.INVALID_ARGUMENT, "message-order", "'clip'"),
        ([config(), Request()], StatusCode.INVALID_ARGUMENT, "message-order", "empty"),
        ([config(protocol="ytvos")], StatusCode.INVALID_ARGUMENT, "bad-option", "davis2017"),
        ([config(name="é" * 20_000)], StatusCode.INVALID_ARGUMENT, "bad-option", "name"),
        ([config(protocol="é" * 20_000)], StatusCode.INVALID_ARGUMENT, "bad-option", "no protocol"),
        (WHOLE[:-1], StatusCode.ABORTED, "abandoned", "without its finish"),
        ([*WHOLE[:-1], finish(4)], StatusCode.FAILED_PRECONDITION, "missing-frame", "but 3 arrived"),
        (
            [config(), frame(0), frame(2), finish(2)],
            StatusCode.FAILED_PRECONDITION,
            "missing-frame",
            "frame 1",
        ),
        (
            [config(), frame(7, Mask(png=b"junk"))],
            StatusCode.INVALID_ARGUMENT,
            "corrupt-mask",
            "'clip', frame 7",
        ),
        ([config(), frame(7, Mask())], StatusCode.INVALID_ARGUMENT, "corrupt-mask", "'clip', frame 7"),
        ([config(), frame(7, OVERFLOW)], StatusCode.INVALID_ARGUMENT, "corrupt-mask", "overflow"),
        ([config(), frame(7, BOMB)], StatusCode.RESOURCE_EXHAUSTED, "mask-too-large", "60000×60000"),
        ([config(), frame(2**64 - 1)], StatusCode.INVALID_ARGUMENT, "bad-option", "numbers go up to"),
        (
            [config(), Request(batch={"frames": [{}] * (limits.MAX_BATCH_FRAMES + 1)})],
            StatusCode.RESOURCE_EXHAUSTED,
            "message-too-large",
            "10001 frames",
        ),
    ],
)
def test_bad_input_gets_its_status_and_ends_that_stream_alone(channel, requests, code, reason, text):
    bystander, feed = held_open(channel)
    responses, made = converse(channel, requests)
    assert (made.code(), reason_of(made)) == (code, reason)
    assert text in made.details()
    assert not any(each.HasField("summary") for each in responses)
    for request in [*WHOLE[2:], None]:
        feed.put(request)
    assert list(bystander)[-1].HasField("summary")


def test_bytes_that_are_not_protobuf_are_an_invalid_argument(channel):
    made = channel.stream_stream("/vosmeter.v1.ScorerService/ScoreSequence")(iter([b"\xff\xff"]))
    assert made.code() is StatusCode.INVALID_ARGUMENT


def test_an_oversize_message_is_refused(channel):
    _, made = converse(channel, [config(), frame(0, Mask(png=bytes(limits.MAX_MESSAGE_BYTES))), finish(1)])
    assert made.code() is StatusCode.RESOURCE_EXHAUSTED


def test_overload_is_a_quick_refusal_while_health_answers_and_a_cancelled_stream_frees_its_place(
    small_server,
):
    with grpc.insecure_channel(small_server.address) as channel:
        held = [held_open(channel)[0] for _ in range(2)]
        _, made = converse(channel, WHOLE)
        assert (made.code(), reason_of(made)) == (StatusCode.RESOURCE_EXHAUSTED, "overloaded")
        assert health_of(channel) == health_pb2.HealthCheckResponse.SERVING
        for each in held:
            each.cancel()
        eventually(lambda: small_server.metric("vosmeter_open_sequences") == 0)
        assert converse(channel, WHOLE)[1].code() is StatusCode.OK


def test_a_client_that_never_finishes_is_ended(small_server):
    with grpc.insecure_channel(small_server.address) as channel:
        made, _ = held_open(channel)
        with pytest.raises(grpc.RpcError):
            list(made)
        assert (made.code(), reason_of(made)) == (StatusCode.DEADLINE_EXCEEDED, "idle")


# A tiny window stalls the very first answer, which goes with the headers.
@pytest.mark.parametrize("window", [[], [("grpc.http2.lookahead_bytes", 100)]], ids=["usual", "tiny"])
def test_a_client_that_never_reads_is_held_back_and_then_ended(small_server, window):
    before = (
        small_server.metric("vosmeter_frames_total"),
        small_server.metric("vosmeter_refusals_total", reason="idle"),
    )
    with grpc.insecure_channel(small_server.address, [("grpc.http2.bdp_probe", 0), *window]) as channel:
        made = call(channel, with_long_answers())
        eventually(lambda: small_server.metric("vosmeter_refusals_total", reason="idle") > before[1])
        assert small_server.metric("vosmeter_open_sequences") == 0
        assert small_server.metric("vosmeter_frames_total") - before[0] < 2_500
        with pytest.raises(grpc.RpcError):
            list(made)
        assert reason_of(made) == "idle"


def test_metrics_logs_and_the_drain():
    with Server("--drain-seconds", 600) as server, grpc.insecure_channel(server.address) as channel:
        converse(channel, WHOLE)
        converse(channel, [frame(0)])
        eventually(lambda: server.metric("grpc_server_handled_total") == 2)
        assert server.metric("grpc_server_handled_total", grpc_code="OK", grpc_method="ScoreSequence") == 1
        assert server.metric("grpc_server_msg_received_total") == 6
        assert server.metric("vosmeter_frames_total") == 3
        assert server.metric("vosmeter_received_bytes_total") == 6 * square().nbytes
        assert server.metric("vosmeter_refusals_total", reason="message-order") == 1
        assert server.metric("vosmeter_score_sum", measure="J") == 121 / 167
        for stage in ("queue", "decode", "j_and_f", "t"):
            assert server.metric("vosmeter_stage_seconds_total", stage=stage) > 0
        assert "clip" not in server.metrics_text()

        second = run_cli("serve", "--listen", server.address, "--metrics", "off")
        assert second.returncode == 1 and "cannot listen" in second.stderr

        watch = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING
        made, feed = held_open(channel)
        server.process.send_signal(signal.SIGTERM)
        assert next(watch).status == health_pb2.HealthCheckResponse.NOT_SERVING
        for request in [*WHOLE[2:], None]:
            feed.put(request)
        assert list(made)[-1].HasField("summary")
        assert server.process.wait(timeout=60) == 0
        logged = [json.loads(line)["message"] for line in server.log.splitlines() if line.startswith("{")]
        assert logged[-3:] == ["draining", "sequence scored", "stopped"]
