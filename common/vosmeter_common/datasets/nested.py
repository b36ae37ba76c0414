"""A prediction whose sequences are named by paths, such as `video/expression`."""

from collections.abc import Collection, Iterable

from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.sequences import FrameFolder, SequenceFiles
from vosmeter_common.datasets.tree import Tree

_RESULTS_FILE = "results.json"


def top_folders(expected: Collection[str] | None) -> set[str]:
    """The first parts of the expected names, if they are paths. Otherwise none."""
    names = expected or ()
    return {name.partition("/")[0] for name in names} if any("/" in name for name in names) else set()


def results_files(tree: Tree, places: Iterable[str]) -> list[Dataset]:
    """The predictions in JSON files: each place that is a file, and the results.json in each other."""
    from vosmeter_common.datasets.coco_json import predicted_lists

    paths = (each if tree.is_file(each) else f"{each}/{_RESULTS_FILE}" for each in places)
    return [predicted_lists(tree, path) for path in paths if tree.is_file(path)]


def nested_dataset(tree: Tree, root: str, expected: Collection[str]) -> Dataset:
    """The expected sequences below `root`. Folders beside their paths count as further sequences."""
    on_the_way = {name[:end] for name in expected for end, character in enumerate(name) if character == "/"}
    sequences: dict[str, SequenceFiles] = {}
    prefixes = [""]
    # Going by listings, and never by joining the names, keeps a name with ".." inside the prediction.
    while prefixes:
        prefix = prefixes.pop()
        for name in (prefix + each for each in tree.listing(f"{root}/{prefix}".rstrip("/")).folders):
            if name in on_the_way:
                prefixes.append(f"{name}/")
            if name in expected or name not in on_the_way:
                sequences[name] = FrameFolder(tree, f"{root}/{name}")
    return Dataset(root, lambda: sequences, tree)
