"""Reads the YAML file of `vosmeter serve --config`."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from vosmeter_common.errors import Reason, refusal

_PATHS = ("tokens", "tls_cert", "tls_key", "tls_client_ca")
_DATASET_PATHS = ("path", "attributes")


class _Loader(yaml.BaseLoader):
    """Every value stays text until the settings give it a type, so `off` and `007` are what they say."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        # YAML lets the last one win, which could make a hidden data set visible.
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(
                problem="a key comes twice in this block", problem_mark=node.start_mark
            )
        return mapping


def read_config(path: Path) -> dict[str, Any]:
    """The settings in the file, by name."""
    try:
        # From a stream, PyYAML's errors do not quote the line, which may hold a password.
        with path.open("rb") as file:
            settings = yaml.load(file, _Loader) or {}
    except (OSError, yaml.YAMLError, RecursionError) as error:
        raise refusal(Reason.BAD_OPTION, " ".join(str(error).split()), path=str(path)) from None
    if not isinstance(settings, dict):
        raise refusal(Reason.BAD_OPTION, "it must have lines of the form `setting: value`", path=str(path))
    _anchor(settings, _PATHS, path)
    datasets = settings.get("datasets")
    for dataset in datasets.values() if isinstance(datasets, dict) else ():
        _anchor(dataset, _DATASET_PATHS, path)
    return settings


def _anchor(block: object, keys: tuple[str, ...], config: Path) -> None:
    if isinstance(block, dict):
        for key in keys:
            if block.get(key) and isinstance(block[key], str):
                # Path.expanduser raises on a name such as ~old.txt, which is no user's.
                block[key] = config.absolute().parent / os.path.expanduser(block[key])  # noqa: PTH111
            elif key in block and not isinstance(block[key], Path):
                raise refusal(Reason.BAD_OPTION, f"{key} needs a path", path=str(config))
