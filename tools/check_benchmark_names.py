"""Lint: no benchmark's name stands in a string outside protocols/. Docstrings and comments may have one."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from vosmeter_common.protocols import PROTOCOLS

_ROOT = Path(__file__).parents[1]
_TITLES = ("davis", "mose", "sa-v", "youtube", "mevis", "reasonvos")
_NAME = re.compile(rf"\b({'|'.join([*_TITLES, *PROTOCOLS])})\b", re.IGNORECASE)


def named_strings(source: str) -> Iterator[ast.Constant]:
    """The string constants of a module that name a benchmark."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and node not in docstrings and _NAME.search(str(node.value)):
            yield node


def main() -> None:
    """List each such string, and fail if there is one."""
    files = (file for top in ("client", "common", "server") for file in sorted((_ROOT / top).rglob("*.py")))
    found = [
        f"{file.relative_to(_ROOT)}:{node.lineno}: {node.value!r} names a benchmark outside protocols/"
        for file in files
        if file.parent.name != "protocols"
        for node in named_strings(file.read_text("utf-8"))
    ]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
