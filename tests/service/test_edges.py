"""Limits of a stream and of the server, at their edge and just past it."""

import gc
import signal
import socket
import time
import urllib.request
from dataclasses import replace

import grpc
import numpy as np
import pytest

from tests.cluster.forks import ForkedServer, without_the_loops_signal_handlers
from tests.support import costly, png_writer
from tests.support.servers import Server, eventually
from tests.support.streams import config, converse, finish, frame, held_open, raw, reason_of, scored, square
from vosmeter import LimitError, Reason, VosmeterError, connect
from vosmeter._launch import local_server
from vosmeter_common.limits import (
    MAX_FRAME_NUMBER,
    MAX_ID,
    MAX_MESSAGE_BYTES,
    MAX_NAME_LENGTH,
    MAX_OBJECTS,
    MAX_PIXELS,
    MAX_SIDE,
)
from vosmeter_common.wire.v1.masks_pb2 import Mask
from vosmeter_server.evaluation import SequenceEvaluator
from vosmeter_server.telemetry.endpoint import serving_metrics
from vosmeter_server.telemetry.metrics import Metrics

MAX_CHUNKS = 100_000


def clip_of(mask, first=0, **fields):
    return [config(**fields), *(frame(first + step, mask, mask) for step in range(3)), finish(3)]


def with_id(value):
    return clip_of(raw(square().astype(np.uint32) * np.uint32(value)))


def of_size(height, width):
    runs = {"lengths": np.array([1, height * width - 1], "<u4").tobytes(), "labels": b"\1\0"}
    return clip_of(Mask(runs=runs | {"height_pixels": height, "width_pixels": width, "bytes_per_label": 1}))


def with_chunks(count):
    file = png_writer.png_of(square())  # it has five
    padding = png_writer.chunk(b"tEXt", b"a\0") * (count - 5)
    return clip_of(Mask(png=file[:-12] + padding + file[-12:]))


def with_ids_over_frames(count):
    halves = np.array_split(np.arange(1, count + 1, dtype=np.uint16), 2)
    first, second = (raw(np.resize(each, (1, MAX_OBJECTS))) for each in halves)
    frames = (frame(number, each, each) for number, each in enumerate([first, second, second]))
    return [config(protocol="sav", measures=["MEASURE_J"]), *frames, finish(3)]


@pytest.mark.parametrize(
    ("requests_for", "edge", "reason"),
    [
        (lambda length: clip_of(None, name="é" * length), MAX_NAME_LENGTH, "bad-option"),
        (lambda last: clip_of(None, first=last - 2), MAX_FRAME_NUMBER, "bad-option"),
        (with_id, MAX_ID, "not-labels"),
        (with_ids_over_frames, MAX_OBJECTS, "too-many-objects"),
        (lambda width: of_size(2, width), MAX_SIDE, "mask-too-large"),
        (lambda height: of_size(height, 8_000), MAX_PIXELS // 8_000, "mask-too-large"),
        (with_chunks, MAX_CHUNKS, "mask-too-large"),
    ],
    ids=["name", "frame number", "id", "objects", "side", "pixels", "chunks"],
)
def test_the_edge_is_scored_and_one_more_is_refused(server, requests_for, edge, reason):
    with grpc.insecure_channel(server.address) as channel:
        responses, made = converse(channel, requests_for(edge))
        assert made.code() is grpc.StatusCode.OK, made.details()
        assert responses[-1].summary.result.measures[0].mean == 1
        assert reason_of(converse(channel, requests_for(edge + 1))[1]) == reason


@pytest.mark.parametrize(
    ("objects", "reason"),
    [(range(MAX_OBJECTS + 1), Reason.TOO_MANY_OBJECTS), ([MAX_ID + 1], Reason.BAD_OPTION)],
)
def test_declared_objects_past_the_limits_are_refused_before_any_frame(client, objects, reason):
    with pytest.raises(VosmeterError) as caught:
        client.sequence("clip", objects=objects)
    assert caught.value.reason is reason


def test_the_sdk_names_the_frame_that_fits_no_message(server):
    file = png_writer.png_of(square()).ljust(MAX_MESSAGE_BYTES, b"\0")
    with connect(server.address) as client, pytest.raises(LimitError, match="frame 0") as caught:
        scored(client, [(file, None)])
    assert caught.value.reason is Reason.MESSAGE_TOO_LARGE


def test_a_stream_that_outlasts_the_drain_is_cut_off_without_a_result():
    with Server("--drain-seconds", 0.2) as server, grpc.insecure_channel(server.address) as channel:
        made, _ = held_open(channel)
        server.process.send_signal(signal.SIGTERM)
        with pytest.raises(grpc.RpcError):
            next(made)
        assert made.code() is grpc.StatusCode.UNAVAILABLE
        assert server.process.wait(timeout=60) == 0


def test_costly_work_starves_nobody_and_ends_with_its_client_or_the_server():
    """Left to itself, it would take minutes."""
    masks = costly.many_ids(4000, 4000)
    masks[0][:] = [replace(masks[0][0], number=each) for each in range(200)]

    def is_resting():
        before = server.metric("process_cpu_seconds_total")
        time.sleep(0.5)
        return server.metric("process_cpu_seconds_total") - before < 0.04

    with Server("--workers", 1, "--drain-seconds", 0) as server, connect(server.address) as client:
        with costly.streaming(server.address, masks):
            eventually(lambda: server.metric("vosmeter_held_bytes") > 2**21)
            assert scored(client, [(square(), square())] * 3).j.mean == 1
        eventually(is_resting)
        with costly.streaming(server.address, masks):
            eventually(lambda: server.metric("vosmeter_held_bytes") > 2**21)
            server.process.send_signal(signal.SIGTERM)
            assert server.process.wait(timeout=30) == 0


def test_a_server_drains_where_the_event_loop_takes_no_signals_as_on_windows():
    with ForkedServer(prepare=without_the_loops_signal_handlers) as server:
        with connect(server.address) as client:
            assert scored(client, [(square(), square())] * 3).j.mean == 1
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
        assert '"stopped"' in server.log


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_metrics_on_all_interfaces_answer_on_ipv6_too():
    with serving_metrics(Metrics(1, 1).registry, "0.0.0.0:0") as address:
        for host in ("127.0.0.1", "[::1]"):
            with urllib.request.urlopen(f"http://{address.replace('0.0.0.0', host)}/metrics") as response:
                assert b"vosmeter_workers 1" in response.read()


@pytest.mark.parametrize(
    "ending", [[frame(1), frame(2), finish(3)], [], [config()], [frame(1, Mask(png=b"junk"))]]
)
def test_an_ended_stream_frees_its_frames_without_the_cycle_collector(ending):
    """The collector counts objects and not bytes, so it may leave large arrays for a long time."""

    def is_kept():
        return any(
            type(each) is SequenceEvaluator and each.config.name == "kept" for each in gc.get_objects()
        )

    gc.collect()
    gc.disable()
    try:
        with local_server() as address, grpc.insecure_channel(address) as channel:
            converse(channel, [config("kept"), frame(0), *ending])
            eventually(lambda: not is_kept(), seconds=10)
    finally:
        gc.enable()
