"""Jitter: the outline changes much more than is usual for the clip."""

from collections.abc import Iterator

import numpy as np

from vosmeter_common.native import Float64s
from vosmeter_server.flicker.features.figures import BENDS, PERIMETER
from vosmeter_server.flicker.features.pieces import SIZE
from vosmeter_server.flicker.finding import Finding, box_of, level, step_pairs, strongest_trips
from vosmeter_server.flicker.tracks import Track, previous

# What the pixel grid alone does to a mask that keeps its shape. Each is added to the clip's own level.
_T_NOISE, _EDGE_NOISE, _RAGGED_NOISE, _BENDS_NOISE = 0.03, 0.15, 0.04, 8
_T_SPIKE, _PIXEL_SPIKE, _JOINT_SPIKE = 1.5, 3.0, 2.8  # times the level
_LONE = 1.5  # times those again, for a spike without a return
_MORE_CHANGE = 1.1
_FEWEST_BENDS = 4
_BODY = 0.9  # of the area
_VISIBLE = 0.3  # pixels by which the outline must move on average
_HIDDEN = 0.1  # a loss of about this share of the area doubles the spike that is needed


def find_jitter(track: Track) -> list[Finding]:
    """The stretches in which an object's outline jitters."""
    usual = level(track.deformed)
    noise = _EDGE_NOISE * level(track.figures[:, PERIMETER])
    t_rise = np.nan_to_num((track.t + _T_NOISE) / (level(track.t) + _T_NOISE), nan=1)
    # What islands and holes do as they come and go is a blink's. The body itself is no island.
    sizes = track.toggles[:, SIZE]
    is_part = sizes < _BODY * track.areas[track.toggle_rows]
    toggled = np.bincount(track.toggle_steps, sizes * is_part, len(usual))
    deformed = np.maximum(track.deformed - toggled, 0)
    pixel_rise = (deformed + noise) / (usual + noise)
    is_visible = deformed > _VISIBLE * track.figures[:, PERIMETER]
    t_rise, pixel_rise = np.where(is_visible, t_rise, np.nan), np.where(is_visible, pixel_rise, np.nan)
    excess, findings = np.fmax(deformed - usual, 1), []
    for out, back in _joined([*_spikes(track, t_rise, pixel_rise), *_bursts(track, t_rise, pixel_rise)]):
        rows = range(out, max(back, out + 1))
        first, pixels = int(track.positions[out]), len(rows) * (excess[out] + excess[back]) / 2
        strength = track.figures[out, BENDS] - track.figures[out - 1, BENDS]
        box = box_of(track, [out - 1, *rows])
        findings.append(Finding("jitter", track.id, first, first + len(rows) - 1, box, pixels, strength))
    return findings


def _spikes(track: Track, t_rise: Float64s, pixel_rise: Float64s) -> Iterator[tuple[int, int]]:
    """Steps in which T leaps above its level. T alone also leaps when it picks another contour."""
    t_rise = np.maximum(t_rise, np.exp(np.abs(track.growth)))  # T is blind to a mask that only swells
    spike = np.minimum(
        np.minimum(t_rise / _T_SPIKE, pixel_rise / _PIXEL_SPIKE), np.sqrt(t_rise * pixel_rise) / _JOINT_SPIKE
    )
    # Behind a post, an object changes its shape, but no more pixels change than its motion always changes.
    is_more = (track.changed > _MORE_CHANGE * level(track.changed)) | track.is_displaced
    steps, growth = np.flatnonzero((spike > 1) & is_more).tolist(), track.growth
    # Calm steps between two runs of spikes part two faults.
    lone = set(steps) - {step + side for step in steps for side in (-1, 1)}
    # Something that passes in front of the object also changes its outline, but takes away from its area.
    for out, back in step_pairs(track, steps, steps):
        if lone.isdisjoint((out, back)) and not (spike[out:back] > 1).all():
            continue
        if min(spike[out], spike[back]) > 1 + max(-growth[out], growth[back], 0) / _HIDDEN:
            yield out, back
    yield from ((step, step) for step in steps if spike[step] > _LONE * (1 + abs(growth[step]) / _HIDDEN))


def _bursts(track: Track, t_rise: Float64s, pixel_rise: Float64s) -> Iterator[tuple[int, int]]:
    """Steps into and out of frames whose outline has many more bends for its length."""
    raggedness = np.log((track.figures[:, BENDS] + _BENDS_NOISE) / track.figures[:, PERIMETER])
    change = np.where(np.isnan(track.changed), np.nan, raggedness - previous(raggedness))
    rise = change / (level(np.abs(change)) + _RAGGED_NOISE)
    growth, usual = np.abs(track.growth), level(raggedness)
    support = 0.4 * np.log(t_rise) + 1.5 * np.log(pixel_rise) - 2 * np.log1p(growth / (level(growth) + 0.01))

    # The weights come from planted faults; docs/flicker.md gives the method.
    def evidence(out: int, back: int) -> float:
        least = raggedness[out:back].min()
        if least <= usual[out]:  # usual frames, between two that are too smooth
            return 0.0
        hump = least - max(raggedness[out - 1], raggedness[back])
        weaker, stronger = sorted((rise[out], -rise[back]))
        return float(
            10 * hump + 1.4 * weaker + 0.3 * stronger + np.minimum(support[out], support[back]) - 7.0
        )

    added = track.figures[:, BENDS] - previous(track.figures[:, BENDS])
    outs, backs = (
        np.flatnonzero((way * rise > 1) & (way * added >= _FEWEST_BENDS)).tolist() for way in (1, -1)
    )
    pairs = step_pairs(track, outs, backs)
    return ((out, back) for out, back, _ in strongest_trips(pairs, evidence))


def _joined(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Spans of steps that share a step are one."""
    joined: list[tuple[int, int]] = []
    for out, back in sorted(spans):
        if joined and out <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], back)
        else:
            joined.append((out, back))
    return joined
