"""stepchem as a forward model for syntheseus. Needs the `syntheseus` extra."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from syntheseus import Bag, ForwardReactionModel, Molecule, Reaction

from stepchem.predictor import MAX_PRODUCTS, Predictor


class StepchemModel(ForwardReactionModel):
    """Bags of reactants and reagents in; reactions out, the most probable first.

    Each reaction has one product, and `probability` and the atom-mapped `reaction_smiles` in its
    metadata. A bag that stepchem cannot take, such as one over the size limit, gets no reactions,
    so that it does not end a search.

    Args:
        model: a model file, or None for the shipped model.
        gpu: whether to predict on a GPU.
        kwargs: for `ForwardReactionModel`, such as `use_cache`.
    """

    def __init__(self, model: str | Path | None = None, gpu: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._predictor = Predictor.load(model, gpu=gpu)

    def _get_reactions(
        self, inputs: list[Bag[Molecule]], num_results: int
    ) -> list[Sequence[Reaction]]:
        mixtures = [".".join(molecule.smiles for molecule in bag) for bag in inputs]
        # syntheseus asks for 100 by default, and allows fewer.
        results = self._predictor.stream(mixtures, products=min(num_results, MAX_PRODUCTS))
        return [
            [
                Reaction(
                    reactants=bag,
                    products=Bag([Molecule(prediction.product)]),
                    metadata={
                        "probability": prediction.probability,
                        "reaction_smiles": prediction.mapped_reaction,
                    },
                )
                for prediction in result.predictions
            ]
            for bag, result in zip(inputs, results, strict=True)
        ]
