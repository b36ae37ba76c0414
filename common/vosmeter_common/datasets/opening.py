"""From a path that a user gave to the folder or zip that holds it."""

import os

from vosmeter_common.datasets.names import is_stack_name
from vosmeter_common.datasets.tree import FolderTree, Tree, parent_of, with_slashes
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.text import composed


def open_tree(path: str | os.PathLike[str]) -> tuple[Tree, str]:
    """The tree that holds `path`, and the path as that tree spells it. It may lead into a zip: `a.zip/b`."""
    given = os.path.expanduser(path)
    # After a link, ".." is not the folder that is written before it.
    full = with_slashes(os.path.realpath(given) if ".." in given else os.path.abspath(given))
    existing = full
    while not os.path.exists(existing) and existing != parent_of(existing):
        existing = parent_of(existing)
    if os.path.isfile(existing) and not (existing.lower().endswith(".json") or is_stack_name(existing)):
        from vosmeter_common.datasets.archive import ZipTree

        tree, full = ZipTree(existing), existing + composed(full[len(existing) :])
        if full == existing or tree.exists(full):
            return tree, full
    elif given and full == existing:
        return FolderTree(), full
    raise refusal(Reason.NOT_FOUND, "there is no such file or folder", path=os.fspath(path))
