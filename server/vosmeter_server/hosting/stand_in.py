"""What a prediction is checked against on a hidden data set, in place of the ground truth."""

from dataclasses import replace

import numpy as np

from vosmeter_common.masks.decoded import Decoded, Source
from vosmeter_common.masks.evidence import truth_kind
from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.masks.shapes import of_objects
from vosmeter_common.protocols import protocol_named
from vosmeter_common.stream import SequenceConfig
from vosmeter_server.evaluation import SuppliedTruth
from vosmeter_server.hosting.catalog import HostedDataset

# Two, so that nothing is refused for what would be wrong against a binary truth alone.
_UNKNOWN_IDS = (1, 2)


def stand_in(dataset: HostedDataset, asked: SequenceConfig) -> tuple[SequenceConfig, SuppliedTruth]:
    """A stream's config and truth, made from the manifest alone: each public id has one pixel in every frame.

    Scoring against it applies every rule for reading a prediction, and neither the errors nor the time
    can depend on the real masks.
    """
    dataset.check_options(asked)
    sequence, protocol = dataset.sequence(asked.name), protocol_named(dataset.terms.protocol)
    ids = sequence.public_ids or _UNKNOWN_IDS
    dots = dict.fromkeys(ids, np.array([[0, 0, 1]], np.int32))
    frame = Decoded(of_objects(sequence.height, sequence.width, dots), Source.NAMED)
    config = replace(
        asked,
        protocol=protocol.name,
        frames=sequence.config.frames,
        measures=("J",),
        live_scores=False,
        void=asked.void or sequence.config.void,
    )
    meaning = PixelMeaning(truth_kind(ids, protocol.labels, named=True))
    are_public = bool(sequence.public_ids)
    return config, SuppliedTruth(lambda _: frame, meaning, not are_public, has_true_ids=are_public)
