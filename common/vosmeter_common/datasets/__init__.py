"""The one reader of mask files. docs/mask-files.md lists what it takes.

`open_dataset` finds the sequences of a truth or a prediction, and `open_truth` adds the set, the protocol
and each sequence's config. `vosmeter.files` pairs a prediction with those and streams it to a scorer.
"""

from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.layout import only_dataset, open_dataset
from vosmeter_common.datasets.sequences import SequenceFiles
from vosmeter_common.datasets.truth import Truth, open_truth

__all__ = [
    "Dataset",
    "SequenceFiles",
    "Truth",
    "only_dataset",
    "open_dataset",
    "open_truth",
]
