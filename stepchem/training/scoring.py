"""Judging whole products on the validation set: the chemistry that `models` does without."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from stepchem.dataset.examples import Examples, Indices
from stepchem.dataset.feeds import ValidFeed
from stepchem.dataset.mixture import Mixture
from stepchem.models.calibration import COUNTED, Calibration
from stepchem.models.model_file import load_model, save_model
from stepchem.models.search import Proposal, batch_size, search
from stepchem.ranking import beam_width, rank_products

Case = tuple[list[float], int | None]
"""The scores of a mixture's products, and which of them is the recorded one."""


def product_scorer(examples: Examples) -> Callable[[Indices, list[Proposal]], int]:
    def count_right(positions: Indices, proposals: list[Proposal]) -> int:
        return sum(right == 0 for _, right in judge(examples, positions, proposals, 1))

    return count_right


def calibrate(model_path: Path, feed: ValidFeed, comm: Any, device: Any) -> None:
    """Fit the probabilities of rank 0's model file. Every rank calls this, and does its share."""
    model = comm.bcast_obj(load_model(model_path) if comm.rank == 0 else None)
    model.cascade.to_device(device)
    cases: list[tuple[int, Case]] = []
    for positions, batch, _ in feed.batches(batch_size(model.cascade)):
        proposals = search(model.cascade, batch, beam_width(COUNTED))
        cases += zip(positions, judge(feed.examples, positions, proposals, COUNTED), strict=True)
    shares = comm.gather_obj(cases)
    if comm.rank == 0:
        in_order = sorted(case for share in shares for case in share)
        calibration = Calibration.fit([case for _, case in in_order])
        save_model(model_path, model.cascade, calibration, model.settings)


def judge(
    examples: Examples, positions: Indices, proposals: list[Proposal], wanted: int
) -> Iterator[Case]:
    for (mixture, recorded), proposal in zip(examples.smiles(positions), proposals, strict=True):
        ranked = rank_products(Mixture.from_canonical(mixture), proposal, wanted)
        products = [entry.outcome.product for entry in ranked]
        right = products.index(recorded) if recorded in products else None
        yield [entry.score for entry in ranked], right
