"""Put a prediction's edits into a chemist's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rdkit import Chem

from stepchem.dataset.readers.notation import ARROW
from stepchem.dataset.smiles import read_canonical
from stepchem.predictor import Prediction

_SYMBOLS = {1.0: "-", 1.5: ":", 2.0: "=", 3.0: "#"}
_ORDERS = {1: "single", 2: "double", 3: "triple"}


@dataclass(frozen=True)
class Step:
    """One edit. `first` and `second` are map numbers; `text` is like 'break C2-Cl4'."""

    kind: Literal["form", "break", "change"]
    first: int
    second: int
    text: str


def mapped_sides(prediction: Prediction) -> tuple[str, str]:
    """The mapped SMILES of the whole mixture, and of the product."""
    reactants, reagents, product = ARROW.split(prediction.mapped_reaction)
    return ".".join(filter(None, (reactants, reagents))), product


def atom_indices(mol: Chem.Mol) -> dict[int, int]:
    """Each map number's atom index."""
    return {mol.GetAtomWithIdx(i).GetAtomMapNum(): i for i in range(mol.GetNumAtoms())}


def describe_steps(predictions: Sequence[Prediction]) -> list[list[Step]]:
    """The steps of each prediction. All are for one mixture, and so share its map numbers."""
    mixture = Chem.MolFromSmiles(mapped_sides(predictions[0])[0], sanitize=False)
    index = atom_indices(mixture)

    def describe(first: int, second: int, order: int) -> Step:
        left, right = (
            f"{mixture.GetAtomWithIdx(index[n]).GetSymbol()}{n}" for n in (first, second)
        )
        bond = mixture.GetBondBetweenAtoms(index[first], index[second])
        if bond is None:
            return Step("form", first, second, f"form {left}{_SYMBOLS[order]}{right}")
        before = f"{left}{_SYMBOLS.get(bond.GetBondTypeAsDouble(), '-')}{right}"
        if order == 0:
            return Step("break", first, second, f"break {before}")
        return Step("change", first, second, f"make {before} {_ORDERS[order]}")

    return [[describe(*edit) for edit in prediction.edits] for prediction in predictions]


def numbered_mixture(predictions: Sequence[Prediction]) -> str:
    """The mixture's SMILES, with map numbers on just the atoms that some step names."""
    named = {n for prediction in predictions for edit in prediction.edits for n in edit[:2]}
    mixture = read_canonical(mapped_sides(predictions[0])[0])
    for number, index in atom_indices(mixture).items():
        if number not in named:
            mixture.GetAtomWithIdx(index).SetAtomMapNum(0)
    return Chem.MolToSmiles(mixture, canonical=False)
