"""A clip's own level: the running median of a series."""

import numpy as np

from vosmeter_common.native import Float64s, kernel


def running_median(values: Float64s, reach: int) -> Float64s:
    """For each place, the median of the values up to `reach` places away, with NaN left out.

    Of two middle values it takes the lower, and where there is no value it gives 0.
    """
    medians = np.empty(len(values))
    _running_median(np.ascontiguousarray(values, np.float64), reach, medians)
    return medians


@kernel
def _running_median(values: Float64s, reach: int, medians: Float64s) -> int:
    """Fills `medians`, which is as long as `values`, by keeping the numbers within reach in sorted order."""
    window, count = np.empty(2 * reach + 1), 0
    for index in range(-reach, len(values)):
        if index > reach and not np.isnan(values[index - reach - 1]):
            count -= 1
            for place in range(count):
                if window[place] >= values[index - reach - 1]:
                    window[place] = window[place + 1]
        if index + reach < len(values) and not np.isnan(values[index + reach]):
            place = count
            while place and window[place - 1] > values[index + reach]:
                window[place] = window[place - 1]
                place -= 1
            window[place] = values[index + reach]
            count += 1
        if index >= 0:
            medians[index] = window[(count - 1) // 2] if count else 0.0
    return 0
