"""Each vector and bit operation as machine code, against its own body as plain Python."""

import numpy as np
import pytest

from vosmeter_common.native import Bytes, Float32s, Int32s, Words, bits, kernel, lanes
from vosmeter_common.native.lanes import LANES, lanes_at, put_lanes


def _apply_each(words: Words, floats: Float32s, ints: Int32s, data: Bytes, shift: int) -> int:
    one, other = lanes_at(words, 1), lanes_at(words, LANES)
    put_lanes(words, 0, (one << np.uint64(shift) | ~other >> np.uint64(shift) | lanes.no_lanes()) & one)
    words[-1], words[-2] = lanes.union_of(one & other), lanes.bits_in(one)
    words[-3], words[-4] = bits.word_at(data, shift), bits.byte_changes(data, shift + 1, 1 + shift % 8)
    words[-5], words[-6] = bits.leading_zeros(words[0]), bits.trailing_zeros(words[1])
    words[-7] = bits.popcount(words[2])

    g, h = lanes_at(floats, 1), lanes_at(floats, LANES)
    put_lanes(floats, 0, lanes.larger_of(g * h + g, g / h - lanes.floats_of(0.1)))
    floats[-1] = lanes.sum_of(g)

    a, b = lanes_at(ints, 1), lanes.truncated(h)
    put_lanes(ints, 0, lanes.running_sum(lanes.one_back(b, a) >> shift % 8) - lanes.ints_of(shift))
    put_lanes(ints, LANES, lanes.running_least(a + lanes.lesser_of(a, b)))
    return 2 * lanes.last_of(a) + lanes.any_within(a, ints[-1])


@pytest.fixture(scope="module")
def compiled():
    return kernel(_apply_each)


@pytest.mark.parametrize("seed", range(30))
def test_machine_code_and_python_give_the_same_bits(seed, compiled):
    rng = np.random.default_rng(seed)
    arrays = [
        rng.integers(2**64, size=3 * LANES, dtype=np.uint64)
        >> rng.integers(65, size=3 * LANES, dtype=np.uint64),
        (rng.normal(size=3 * LANES) * 10 ** rng.uniform(0, 5, 3 * LANES)).astype(np.float32),
        rng.integers(-1000, 1000, 3 * LANES, np.int32),
        rng.integers(2, size=128, dtype=np.uint8),
    ]
    copies, shift = [each.copy() for each in arrays], int(rng.integers(64))
    assert compiled(*arrays, shift) == _apply_each(*copies, shift)
    assert [each.tobytes() for each in arrays] == [each.tobytes() for each in copies]
