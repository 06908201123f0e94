"""Ranked products for mixtures of molecules."""

import functools
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rdkit import Chem

from stepchem.dataset.features import featurise
from stepchem.dataset.mixture import Mixture, parse_mixture
from stepchem.dataset.tables import Table
from stepchem.errors import RecordError, StepchemError
from stepchem.models.calibration import COUNTED
from stepchem.models.device import out_of_memory, tune_allocator, use_gpu
from stepchem.models.model_file import Model, load_model
from stepchem.models.search import Proposal, batch_size, search
from stepchem.parallel import chunked, ordered_map
from stepchem.ranking import beam_width, rank_products

MAX_PRODUCTS = 50

_Parsed = list[Mixture | str]
"""For each input, its mixture or why it has none."""


@dataclass(frozen=True)
class Prediction:
    product: str
    """The main product alone, as canonical SMILES."""
    probability: float
    """That this is the product that a chemist would record."""
    mapped_reaction: str
    """'mixture>>product' with atom maps."""
    edits: tuple[tuple[int, int, int], ...]
    """(map number, map number, new bond order), step by step."""


@dataclass(frozen=True)
class Result:
    predictions: list[Prediction]
    """Best first. Empty if the input is bad, or if no valid product was found."""
    error: str | None = None
    """What is wrong with the input."""


class Predictor:
    """A trained model. An input is 'A.B', 'A.B>>', 'A.B>C>P' or an RDKit molecule.

    Atom maps, the order of atoms and anything after the last '>' make no difference.
    """

    def __init__(self, model: Model, gpu: bool = False) -> None:
        self._cascade = model.cascade
        self._calibration = model.calibration
        self._gpu = gpu
        tune_allocator()
        if gpu:
            with out_of_memory():
                self._cascade.to_device(use_gpu())

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, gpu: bool = False) -> "Predictor":
        """From a model file, a run's folder or, by default, the model that comes with stepchem."""
        return cls(load_model(path), gpu)

    @property
    def limits(self) -> tuple[int, int]:
        """The most atoms that can react, and the most edits."""
        return self._cascade.architecture.topK, self._cascade.architecture.max_steps

    def predict(
        self, mixtures: Iterable[str | Chem.Mol], products: int = 5, workers: int | None = None
    ) -> list[list[Prediction]]:
        """Up to `products` for each mixture, best first. A bad input raises a RecordError."""
        predictions = []
        for index, result in enumerate(self.stream(mixtures, products, workers)):
            if result.error:
                raise RecordError(f"mixture at index {index}: {result.error}")
            predictions.append(result.predictions)
        return predictions

    def stream(
        self, mixtures: Iterable[str | Chem.Mol], products: int = 5, workers: int | None = None
    ) -> Iterator[Result]:
        """One result for each input, good or bad, in order and in constant memory.

        More than a few inputs are shared among `workers` forked processes: by default one per core.
        """
        if isinstance(mixtures, str | Chem.Mol):
            raise TypeError("give a list of mixtures, even for one")
        if not 1 <= products <= MAX_PRODUCTS:
            raise StepchemError(f"ask for 1 to {MAX_PRODUCTS} products, not {products}")
        chunks = chunked(map(_as_text, mixtures), batch_size(self._cascade))
        propose = functools.partial(self._propose, products)
        finish = functools.partial(self._finish, products)
        if self._gpu:
            # CUDA does not survive a fork, so only the chemistry goes to the workers.
            proposed = map(propose, ordered_map(_parse, chunks, workers))
            results = ordered_map(finish, proposed, workers)
        else:
            results = ordered_map(lambda chunk: finish(propose(_parse(chunk))), chunks, workers)
        return (result for chunk in results for result in chunk)

    def _propose(
        self, products: int, chunk: tuple[_Parsed, Table | None]
    ) -> tuple[_Parsed, list[Proposal]]:
        parsed, table = chunk
        if table is None:
            return parsed, []
        with out_of_memory():
            return parsed, search(self._cascade, table, beam_width(max(products, COUNTED)))

    def _finish(self, products: int, chunk: tuple[_Parsed, list[Proposal]]) -> list[Result]:
        parsed, proposals = chunk[0], iter(chunk[1])
        return [
            Result([], entry)
            if isinstance(entry, str)
            else Result(self._rank(entry, next(proposals), products))
            for entry in parsed
        ]

    def _rank(self, mixture: Mixture, proposal: Proposal, products: int) -> list[Prediction]:
        # Asking for fewer products must not change the probability of the first.
        ranked = rank_products(mixture, proposal, max(products, COUNTED))
        chances = self._calibration.probabilities([entry.score for entry in ranked])
        return [
            Prediction(
                entry.outcome.product,
                chance,
                entry.outcome.mapped_reaction,
                tuple((first + 1, second + 1, order) for first, second, order in entry.edits),
            )
            for entry, chance in zip(ranked[:products], chances, strict=False)
        ]


def _as_text(mixture: str | Chem.Mol) -> str:
    if isinstance(mixture, Chem.Mol):
        return Chem.MolToSmiles(mixture)
    # None is what RDKit gives for a molecule that it cannot read.
    if mixture is None:
        return ""
    if not isinstance(mixture, str):
        raise TypeError(f"a mixture is a SMILES or an RDKit molecule, not {type(mixture).__name__}")
    return mixture


def _parse(texts: list[str]) -> tuple[_Parsed, Table | None]:
    parsed: _Parsed = []
    for text in texts:
        try:
            parsed.append(parse_mixture(text))
        except RecordError as error:
            parsed.append(str(error))
    mixtures = [entry for entry in parsed if isinstance(entry, Mixture)]
    return parsed, featurise(mixtures) if mixtures else None
