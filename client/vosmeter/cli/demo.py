"""`vosmeter demo`."""

import functools
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from vosmeter_common.stream import FrameScores


@click.command("demo")
def command() -> None:
    """Stream generated clips through a real gRPC server, and watch the scores arrive."""
    from vosmeter._launch import local_server
    from vosmeter.client import connect
    from vosmeter.clips import Clip
    from vosmeter.reports.terminal import print_result
    from vosmeter_common.results import Result

    clips = [
        Clip("steady", seed=1, objects=1, error=0.03),
        Clip("drifting", seed=2, objects=2, error=0.2),
        Clip("speckled", seed=3, objects=2, error=0.08, speckle=0.001),
    ]
    results = []
    with local_server() as address, connect(address) as client:
        click.echo(f"Streaming {len(clips)} generated clips to the server at {address}", err=True)
        for clip in clips:
            with client.sequence(clip.name, on_scores=functools.partial(_show, clip.name)) as sequence:
                for number, (prediction, truth) in enumerate(clip):
                    sequence.add(number, prediction, truth=truth)
            results.append(sequence.result)
    print_result(Result.of(results))


def _show(name: str, scores: "FrameScores") -> None:
    if scores.frame % 10 == 9:
        for each in scores.objects.values():
            now = f"J {each.j:.3f}  F {each.f:.3f}  T {each.t:.3f}"
            so_far = f"J {each.mean_j:.3f}  F {each.mean_f:.3f}  T {each.mean_t:.3f}"
            click.echo(
                f"  {name:9} frame {scores.frame:2}  object {each.id}   {now}   so far {so_far}", err=True
            )
