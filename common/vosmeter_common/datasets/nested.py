"""A prediction whose sequences are named by paths, such as `video/expression`."""

import re
from collections.abc import Collection, Iterable

from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.other_layouts import stacks_among
from vosmeter_common.datasets.sequences import FrameFolder, SequenceFiles
from vosmeter_common.datasets.tree import Tree, name_of

_RESULTS_FILE = "results.json"
_FIRST_KEYS = re.compile(r'\{\s*"([^"/]*)[^"]*"\s*:\s*\{\s*"([^"]*)"')


def top_folders(expected: Collection[str] | None) -> set[str]:
    """The first parts of the expected names, if they are paths. Otherwise none."""
    names = expected or ()
    return {name.partition("/")[0] for name in names} if any("/" in name for name in names) else set()


def results_files(tree: Tree, places: Iterable[str]) -> list[Dataset]:
    """The predictions in JSON files: each place that is a file, and the results.json in each other."""
    from vosmeter_common.datasets.coco_json import predicted_lists

    paths = (each if tree.is_file(each) else f"{each}/{_RESULTS_FILE}" for each in places)
    return [predicted_lists(tree, path) for path in paths if tree.is_file(path)]


def first_names(tree: Tree, top: str) -> list[str]:
    """The first `video` and `video/expression` of a prediction in a JSON file, from its start alone."""
    path = top if tree.is_file(top) else f"{top}/{_RESULTS_FILE}"
    found = tree.is_file(path) and _FIRST_KEYS.search(tree.read_start(path, 2**10).decode(errors="replace"))
    return [found[1], f"{found[1]}/{found[2]}"] if found else []


def own_folder(tree: Tree, top: str, expected: Collection[str]) -> list[Dataset]:
    """The prediction, if `top` is the folder of one expected sequence or the one just above some."""
    sequences: dict[str, SequenceFiles] = {}
    for name in expected:
        if top.endswith(f"/{name}"):
            sequences[name] = FrameFolder(tree, top)
        elif top.endswith(f"/{name.rpartition('/')[0]}"):
            sequences[name] = FrameFolder(tree, f"{top}/{name_of(name)}")
    return [Dataset(top, sequences.copy, tree, single=True)] if sequences else []


def nested_dataset(tree: Tree, root: str, expected: Collection[str]) -> Dataset:
    """The expected sequences below `root`. Folders beside their paths count as further sequences."""
    on_the_way = {name[:end] for name in expected for end, character in enumerate(name) if character == "/"}
    sequences: dict[str, SequenceFiles] = {}
    prefixes = [""]
    # Going by listings, and never by joining the names, keeps a name with ".." inside the prediction.
    while prefixes:
        prefix = prefixes.pop()
        folders, files = tree.listing(folder := f"{root}/{prefix}".rstrip("/"))
        stacks = [
            each
            for each in files
            if (stem := each.rpartition(".")[0]) not in folders and prefix + stem in expected
        ]
        sequences |= {prefix + name: each for name, each in stacks_among(tree, folder, stacks).items()}
        for name in (prefix + each for each in folders):
            if name in on_the_way:
                prefixes.append(f"{name}/")
            if name in expected or name not in on_the_way:
                sequences[name] = FrameFolder(tree, f"{root}/{name}")
    return Dataset(root, lambda: sequences, tree)
