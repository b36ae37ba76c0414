"""A client made from the .proto files alone, as one in any other language would be.

In an environment without the vosmeter package, whose name the generated one shares:

    pip install grpcio-tools
    mkdir stubs
    python -m grpc_tools.protoc -Iprotos --python_out=stubs --grpc_python_out=stubs protos/vosmeter/v1/*.proto
    PYTHONPATH=stubs python examples/proto_client.py HOST:PORT
"""

import sys

import grpc
from vosmeter.v1 import masks_pb2, scorer_pb2, scorer_pb2_grpc

HEIGHT, WIDTH, SIDE, FRAMES = 120, 160, 40, 6
Request = scorer_pb2.ScoreSequenceRequest


def square(left):
    """Object 1 as a square, in one byte for each pixel. PNG files and run lengths are smaller."""
    row = bytes(left) + b"\x01" * SIDE + bytes(WIDTH - left - SIDE)
    margin = bytes(WIDTH * (HEIGHT - SIDE) // 2)
    raw = masks_pb2.RawLabels(
        height_pixels=HEIGHT, width_pixels=WIDTH, labels=margin + row * SIDE + margin, bytes_per_label=1
    )
    return masks_pb2.Masks(label_map=masks_pb2.LabelMap(mask=masks_pb2.Mask(raw=raw)))


def requests():
    """One config, any number of batches, one finish. The prediction lags 2 pixels more with each frame."""
    yield Request(config=scorer_pb2.SequenceConfig(name="square", protocol="davis2017"))
    for number in range(FRAMES):
        frame = scorer_pb2.Frame(
            number=number, prediction=square(10 + 8 * number), truth=square(10 + 10 * number)
        )
        yield Request(batch=scorer_pb2.FrameBatch(frames=[frame]))
    yield Request(finish=scorer_pb2.Finish(frames_sent=FRAMES))


def show(response):
    for frame in response.scores.frames:
        for scores in frame.objects:
            if scores.HasField("j"):  # what is undefined is unset, never 0
                print(f"frame {frame.number} object {scores.id} J {scores.j:.6f}")
    for statistics in response.summary.result.measures:
        if statistics.HasField("mean"):
            print(f"mean {statistics.measure} {statistics.mean:.6f}")


def main(address="127.0.0.1:50051"):
    with grpc.insecure_channel(address) as channel:
        try:
            # gRPC writes the requests from another thread, so this loop reads while it writes.
            for response in scorer_pb2_grpc.ScorerServiceStub(channel).ScoreSequence(requests(), timeout=60):
                show(response)
        except grpc.RpcError as error:
            reason = dict(error.trailing_metadata() or ()).get("vosmeter-reason", error.code().name)
            sys.exit(f"{reason}: {error.details()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
