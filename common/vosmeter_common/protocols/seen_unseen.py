"""What YouTube-VOS and LVOS share: listed objects with frames of their own, in two groups of equal weight."""

from collections.abc import Mapping

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols.base import Means, Protocol, Sightings, empty_group_notes, mean_of_groups
from vosmeter_common.protocols.units import Description, Metadata, TruthListing, Unit
from vosmeter_common.scores import Summary

SEEN, UNSEEN = GROUPS = "seen", "unseen"


class SeenAndUnseen(Protocol):
    """An object is "seen" if the training set has its like. Overall figures are means of the two groups'."""

    def is_object(self, seen: Sightings) -> bool:
        if seen.is_listed is False:
            return False
        if not seen.in_any_frame:
            cause = f"object {seen.id} is listed, but no mask shows it"
            raise refusal(Reason.BAD_METADATA, cause, side="truth")
        if not (seen.has_own_frames or seen.in_first_frame):
            cause = f"object {seen.id} enters late, and {self.name} needs its frames from the metadata"
            raise refusal(Reason.LATE_OBJECT, cause, side="truth")
        return True

    def aggregate(self, overall: Means, groups: Mapping[str, Means]) -> Means:
        names = [name for name in ("J", "F", "V") if groups and name in overall]
        of_groups = {f"{name}_{group}": groups[group][name] for group in GROUPS for name in names}
        return {name: mean_of_groups(groups, GROUPS, name) for name in names} | of_groups

    def notes(self, summary: Summary) -> list[str]:
        weights = ["Overall figures give the seen and the unseen objects equal weight."]
        return [*(empty_group_notes(summary, GROUPS) or weights), *super().notes(summary)]


def unit_without_metadata(video: str, truth: TruthListing, file_name: str) -> Unit:
    """A video in memory, whose objects have all its frames. Files are refused, since theirs may not."""
    if not truth.is_in_memory:
        cause = f"{file_name} gives each object's frames, and is not beside Annotations"
        raise refusal(Reason.BAD_METADATA, cause)
    return Unit(video, video)


def unit_of_objects(
    video: str,
    metadata: Metadata,
    frames: Mapping[int, tuple[int, ...]],
    descriptions: Mapping[int, Description],
    warnings: tuple[str, ...] = (),
) -> Unit:
    """A video whose objects have these frames."""
    if not frames or min(frames) < 1:
        raise metadata.fault("it needs one or more objects, with ids from 1")
    return Unit(
        video,
        video,
        objects=tuple(sorted(frames)),
        object_frames=frames,
        descriptions=descriptions,
        warnings=warnings,
    )
