"""DatasetService."""

import numpy as np
from google.protobuf.timestamp_pb2 import Timestamp

from vosmeter_common.masks.shapes import ROW, START, STOP, Shapes
from vosmeter_common.wire.requests import dump_measure_names
from vosmeter_common.wire.v1 import datasets_pb2 as pb
from vosmeter_common.wire.v1 import masks_pb2, scorer_pb2
from vosmeter_server.hosting.catalog import HostedDataset, HostedSequence
from vosmeter_server.service.backend import Backend, page_of
from vosmeter_server.service.calls import Context


class Datasets:
    """The calls that describe hosted data sets. datasets.proto documents each."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def ListDatasets(self, _: pb.ListDatasetsRequest, context: Context) -> pb.ListDatasetsResponse:
        self._backend.caller(context)
        return pb.ListDatasetsResponse(datasets=map(_dataset, self._backend.catalog.datasets.values()))

    async def GetManifest(self, request: pb.GetManifestRequest, context: Context) -> pb.GetManifestResponse:
        self._backend.caller(context)
        dataset, after = self._backend.catalog.named(request.dataset), request.page_token
        following = (each for name, each in dataset.sequences.items() if name > after)
        page, is_full = page_of(_manifest(each, dataset.terms.hidden) for each in following)
        token = page[-1].name if is_full else ""
        return pb.GetManifestResponse(dataset=_dataset(dataset), sequences=page, next_page_token=token)

    async def GetPrompts(self, request: pb.GetPromptsRequest, context: Context) -> pb.GetPromptsResponse:
        caller, dataset = self._backend.caller(context), self._backend.catalog.named(request.dataset)
        dataset.check_open(caller, even_after_closing=True)
        prompts = dataset.sequence(request.sequence).prompts
        return pb.GetPromptsResponse(
            prompts=[
                pb.Prompt(frame=number, id=each, mask=_mask(shapes, each))
                for number, shapes in prompts.items()
                for each in shapes.ids
            ]
        )


def _dataset(dataset: HostedDataset) -> pb.Dataset:
    terms, opens, closes = dataset.terms, dataset.spec.opens, dataset.spec.closes
    return pb.Dataset(
        name=dataset.name,
        protocol=terms.protocol,
        measures=dump_measure_names(dataset.spec.measures),
        sequence_count=len(dataset.sequences),
        hidden=terms.hidden,
        truth_digest=None if terms.hidden else terms.truth_digest,
        set_name=dataset.set_name,
        open_time=Timestamp(seconds=int(opens.timestamp())) if opens else None,
        close_time=Timestamp(seconds=int(closes.timestamp())) if closes else None,
    )


def _manifest(sequence: HostedSequence, is_hidden: bool) -> pb.SequenceManifest:
    object_frames = {} if is_hidden else sequence.config.object_frames
    return pb.SequenceManifest(
        name=sequence.config.name,
        height_pixels=sequence.height,
        width_pixels=sequence.width,
        frames=sequence.config.frames,
        ids=sequence.public_ids,
        object_frames={each: scorer_pb2.FrameNumbers(frames=own) for each, own in object_frames.items()},
    )


def _mask(shapes: Shapes, object_id: int) -> masks_pb2.RunLengths:
    runs = shapes.runs_of(object_id)
    edges = (runs[:, [ROW]] * shapes.width + runs[:, [START, STOP]]).ravel()
    lengths = np.diff(edges, prepend=0, append=shapes.height * shapes.width)
    return masks_pb2.RunLengths(
        height_pixels=shapes.height,
        width_pixels=shapes.width,
        lengths=lengths[lengths > 0].astype("<u4").tobytes(),
        labels=(np.flatnonzero(lengths) % 2).astype(np.uint8).tobytes(),
        bytes_per_label=1,
    )
