"""Start-up: from what the operator declared to the catalog, or to all that is wrong with the truth."""

import hashlib
import json
import logging
from collections.abc import Mapping
from dataclasses import replace

from vosmeter_common.datasets import SequenceFiles, open_truth
from vosmeter_common.datasets.tags import find_tags
from vosmeter_common.errors import Problem, Reason, VosmeterError, error_of, refusal
from vosmeter_common.results.data import dataset_digest
from vosmeter_server.evaluation import Workers
from vosmeter_server.hosting.cache import Budget
from vosmeter_server.hosting.catalog import Catalog, HostedDataset, HostedSequence
from vosmeter_server.hosting.checking import checked_sequence
from vosmeter_server.hosting.specs import DatasetSpec
from vosmeter_server.store.records import Terms

logger = logging.getLogger("vosmeter.hosting")

MAX_SEQUENCES = 50_000


def load_catalog(specs: Mapping[str, DatasetSpec], cache_bytes: int, workers: Workers) -> Catalog:
    """The data sets, with every mask checked. Up to `cache_bytes` of them stay decoded."""
    budget = Budget(cache_bytes)
    return Catalog([_dataset(name, spec, budget, workers) for name, spec in specs.items()])


def _dataset(name: str, spec: DatasetSpec, budget: Budget, workers: Workers) -> HostedDataset:
    truth = open_truth(spec.path, protocol=spec.protocol, set_name=spec.set, sequences=spec.sequences)
    if len(truth.sequences) > MAX_SEQUENCES:
        cause = f"it has {len(truth.sequences):,} sequences; a hosted data set has at most {MAX_SEQUENCES:,}"
        raise refusal(Reason.MISCONFIGURED, cause, path=str(spec.path))
    pending = {each: workers.submit(checked_sequence, truth, each, spec, budget) for each in truth.sequences}
    sequences: dict[str, HostedSequence] = {}
    problems: list[Problem] = []
    for sequence_name, future in pending.items():
        try:
            sequences[sequence_name] = future.result()
        except VosmeterError as error:
            problems += (
                _placed(each, sequence_name, truth.sequences[sequence_name]) for each in error.problems
            )
    if problems:
        raise error_of(problems)
    digest = dataset_digest({each: sequence.digest for each, sequence in sequences.items()})
    terms = Terms(name, digest, _scoring_digest(spec, sequences), truth.protocol, spec.tolerance, spec.hidden)
    visibility = "hidden" if spec.hidden else "visible"
    logger.info("hosting %s: %d sequences, %s, %s", name, len(sequences), truth.protocol, visibility)
    for warning in truth.warnings:
        logger.warning("%s: %s", name, warning)
    return HostedDataset(
        spec,
        terms,
        sequences,
        truth.set_name,
        find_tags(truth, spec.attributes, logger.warning),
        truth.warnings,
    )


def _scoring_digest(spec: DatasetSpec, sequences: Mapping[str, HostedSequence]) -> str:
    """All that can give a prediction another score on the same pixels, protocol and tolerance."""
    # A visible data set's measures are only a default: each run has its own.
    measures = spec.measures if spec.hidden else None
    rules = {
        name: (each.objects, each.config.object_frames, each.truth.meaning.truth_kind.name)
        for name, each in sequences.items()
    }
    groups = {name: each.groups for name, each in sequences.items() if each.groups}
    return hashlib.sha256(
        json.dumps([measures, rules, *filter(None, [groups, spec.void])], sort_keys=True).encode()
    ).hexdigest()


def _placed(problem: Problem, name: str, files: SequenceFiles) -> Problem:
    path = problem.path or (files.path if problem.frame is None else files.path_of(problem.frame))
    return replace(problem, sequence=name, path=path)
