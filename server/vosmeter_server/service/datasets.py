"""DatasetService."""

from collections.abc import Iterator

from google.protobuf.timestamp_pb2 import Timestamp

from vosmeter_common.masks.arrays import object_mask
from vosmeter_common.protocols import protocol_named
from vosmeter_common.wire.requests import dump_measure_names, sendable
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
        """The hosted data sets."""
        self._backend.caller(context)
        return pb.ListDatasetsResponse(datasets=map(_dataset, self._backend.catalog.datasets.values()))

    async def GetManifest(self, request: pb.GetManifestRequest, context: Context) -> pb.GetManifestResponse:
        """A page of a data set's sequences, which hold prompts too: the expressions."""
        dataset = self._opened(request.dataset, context)
        following = (each for name, each in dataset.sequences.items() if name > request.page_token)
        page, is_full = page_of(_manifest(each, dataset.terms.hidden) for each in following)
        token = page[-1].name if is_full else ""
        return pb.GetManifestResponse(dataset=_dataset(dataset), sequences=page, next_page_token=token)

    async def GetPrompts(self, request: pb.GetPromptsRequest, context: Context) -> pb.GetPromptsResponse:
        """One sequence's public prompts."""
        dataset = self._opened(request.dataset, context)
        return pb.GetPromptsResponse(prompts=_prompts(dataset.sequence(request.sequence)))

    def _opened(self, name: str, context: Context) -> HostedDataset:
        caller, dataset = self._backend.caller(context), self._backend.catalog.named(name)
        dataset.check_open(caller, even_after_closing=True)
        return dataset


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
    config = sequence.config
    object_frames, groups = ({}, {}) if is_hidden else (config.object_frames, sequence.groups)
    of_name = () if is_hidden else protocol_named(str(config.protocol)).groups_of(config.name)
    return pb.SequenceManifest(
        name=config.name,
        height_pixels=sequence.height,
        width_pixels=sequence.width,
        frames=config.frames,
        ids=sequence.public_ids,
        object_frames={each: scorer_pb2.FrameNumbers(frames=own) for each, own in object_frames.items()},
        video=sendable(config.video or config.name),
        text=next(map(sendable, sequence.texts.values()), None),
        frame_names=map(sendable, sequence.frame_names),
        groups=sorted({name for each in groups.values() for name in each}) or of_name,
    )


def _prompts(sequence: HostedSequence) -> Iterator[pb.Prompt]:
    for each, text in sequence.texts.items():
        yield pb.Prompt(frame=min(sequence.config.frames or ()), id=each, text=sendable(text))
    for number, shapes in sequence.prompts.items():
        for each in shapes.ids:
            runs = object_mask(shapes, each)
            size = {"height_pixels": runs.height, "width_pixels": runs.width, "bytes_per_label": 1}
            mask = masks_pb2.RunLengths(lengths=runs.lengths, labels=runs.labels, **size)
            yield pb.Prompt(frame=number, id=each, mask=mask)
