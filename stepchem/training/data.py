"""From the data flags to a training and a validation set, scattered over the ranks."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy

from stepchem.dataset.cache import Store, load_store
from stepchem.dataset.examples import Examples, Indices
from stepchem.dataset.feeds import TrainFeed, ValidFeed
from stepchem.dataset.readers import ReadOptions
from stepchem.dataset.templates import builtin_reactions
from stepchem.errors import StepchemError
from stepchem.models.architecture import Architecture

DEFAULT_TRAIN, DEFAULT_VALID = "dataset/train.txt.proc", "dataset/valid.txt.proc"
DEBUG_TRAIN, DEBUG_VALID, NORMAL_TRAIN = 100, 40, 15_000
DEBUG_RECORDS = 500
"""A debug run reads no more of a file than this, so that it starts at once."""
HELD_OUT_SHARE, HELD_OUT_MOST = 0.1, 2_000


@dataclass(frozen=True)
class Data:
    train: Examples
    valid: Examples
    architecture: Architecture
    digest: str
    """Changes with the content of any file."""
    skipped: list[str]
    """'file:line: reason' for each record that is not trained on, or cannot be validated on."""


def load_data(
    train_paths: Sequence[str] | None,
    valid_path: str | None,
    size: str,
    seed: int,
    architecture: Architecture,
    options: ReadOptions,
    say: Callable[[str], None],
) -> Data:
    """Every rank calls this, and gets the same sets."""
    train_stores, valid_store = _open_stores(train_paths, valid_path, size, options, say)
    stores = [*train_stores, *filter(None, [valid_store])]
    rng = numpy.random.default_rng(seed)
    train = Examples(train_stores)
    if valid_store:
        valid = Examples([valid_store])
    else:
        train, valid = _hold_out(train, rng)
        say(f"no --valid_path: holding out {len(valid)} reactions, grouped by product")

    skipped = [f"{s.name}:{line}: {reason}" for s in stores for line, reason in s.problems]
    learnable = train.learnable(architecture.topK, architecture.max_steps)
    beyond = _explain_unlearnable(train, numpy.flatnonzero(~learnable), architecture)
    train = train.subset(learnable)
    if not len(train):
        raise StepchemError(f"no reaction can be trained on; the first: {beyond[0]}")

    if size == "debug":
        train = train.subset(numpy.arange(min(len(train), DEBUG_TRAIN)))
        valid = valid.subset(numpy.arange(min(len(valid), DEBUG_VALID)))
    elif size == "normal":
        train = train.subset(rng.permutation(len(train))[:NORMAL_TRAIN])
    if seen := numpy.isin(valid.facts["product"], train.facts["product"]).sum():
        say(
            f"{seen} of {len(valid)} validation products also occur in the training data, "
            "which flatters the validation figures"
        )
    digest = hashlib.sha256(" ".join(store.digest for store in stores).encode()).hexdigest()
    return Data(train, valid, architecture, digest, list(dict.fromkeys(skipped + beyond)))


def scatter(data: Data, comm: Any, global_batch: int, seed: int) -> tuple[TrainFeed, ValidFeed]:
    learnable = data.valid.learnable(data.architecture.topK, data.architecture.max_steps)
    return (
        TrainFeed(data.train, _scatter_positions(len(data.train), comm), global_batch, seed),
        ValidFeed(data.valid, _scatter_positions(len(data.valid), comm), learnable),
    )


def _scatter_positions(count: int, comm: Any) -> Indices:
    """Deal out 0 to `count` like cards, so that every step gives each rank an even share."""
    import chainermn  # This starts MPI.

    dealt = numpy.argsort(numpy.arange(count) % comm.size, kind="stable")
    share = chainermn.scatter_dataset(dealt, comm, force_equal_length=False)
    return numpy.sort(numpy.fromiter(share[:], numpy.int64))


def _open_stores(
    train_paths: Sequence[str] | None,
    valid_path: str | None,
    size: str,
    options: ReadOptions,
    say: Callable[[str], None],
) -> tuple[list[Store], Store | None]:
    if not train_paths and Path(DEFAULT_TRAIN).exists():
        train_paths = [DEFAULT_TRAIN]
        if valid_path is None and Path(DEFAULT_VALID).exists():
            valid_path = DEFAULT_VALID
    if not train_paths and size != "debug":
        raise StepchemError(
            f"{DEFAULT_TRAIN} is not here: fetch USPTO-MIT with `stepchem download`, name your own "
            "file with --train_path, or try --size debug, which needs no data"
        )
    first = DEBUG_RECORDS if size == "debug" else None
    valid = load_store(valid_path, options, say, first) if valid_path else None
    if train_paths:
        return [load_store(path, options, say, first) for path in train_paths], valid
    say("no dataset is downloaded: using the built-in reactions, generated from textbook templates")
    reactions = builtin_reactions(DEBUG_TRAIN + DEBUG_VALID, seed=0)
    train = Store.in_memory("built-in", reactions[:DEBUG_TRAIN])
    return [train], valid or Store.in_memory("built-in", reactions[DEBUG_TRAIN:])


def _hold_out(examples: Examples, rng: numpy.random.Generator) -> tuple[Examples, Examples]:
    products = rng.permutation(numpy.unique(examples.facts["product"]))
    if len(products) < 2:
        raise StepchemError(
            "all reactions have one product, so none can be held out to validate on"
        )
    count = min(max(round(HELD_OUT_SHARE * len(products)), 1), HELD_OUT_MOST)
    held = numpy.isin(examples.facts["product"], products[:count])
    return examples.subset(~held), examples.subset(held)


def _explain_unlearnable(examples: Examples, which: Indices, limits: Architecture) -> list[str]:
    lines = []
    for i, place in zip(which, examples.places(which), strict=True):
        edits, touched = examples.counts[i, 2], examples.facts["touched"][i]
        if edits > limits.max_steps:
            lines.append(f"{place}: {edits} edits, over --max_steps {limits.max_steps}")
        elif touched > limits.topK:
            lines.append(f"{place}: {touched} reacting atoms, over --topK {limits.topK}")
        else:
            lines.append(f"{place}: no bond changes")
    return lines
