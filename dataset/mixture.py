"""Everything in the flask, in a form that says nothing about how it was written."""

from dataclasses import dataclass, field
from functools import cached_property

from rdkit import Chem

from stepchem.dataset.smiles import (
    MAX_ATOMS,
    Side,
    mapped_smiles,
    read_canonical,
    read_side,
    split_reaction,
    write_canonical,
)
from stepchem.errors import RecordError

__all__ = ["MAX_ATOMS", "Mixture", "canonical_mixture", "parse_mixture"]

_CHARGED = Chem.MolFromSmarts("[!+0]")


@dataclass(frozen=True)
class Mixture:
    """Reactants and reagents together, without maps and with implicit hydrogens.

    Atoms and bonds of `mol` are in the order of the canonical `smiles`. Treat `mol` as read-only.
    """

    mol: Chem.Mol = field(compare=False, repr=False)
    smiles: str

    @classmethod
    def from_canonical(cls, smiles: str) -> "Mixture":
        """Rebuild a mixture from its `smiles`, with the same atom order."""
        return cls(read_canonical(smiles), smiles)

    @cached_property
    def mapped(self) -> str:
        """SMILES in which an atom's map number is its index plus one."""
        return mapped_smiles(self.mol, range(self.mol.GetNumAtoms()))

    @cached_property
    def ions(self) -> frozenset[int]:
        """The atoms with a formal charge."""
        return frozenset(atom for (atom,) in self.mol.GetSubstructMatches(_CHARGED))


def parse_mixture(text: str) -> Mixture:
    """Read 'A.B', 'A.B>>' or 'A.B>C>P'. Reagents join the mixture; P and any maps are ignored."""
    return canonical_mixture(read_side(split_reaction(text)[0]))[0]


def canonical_mixture(side: Side) -> tuple[Mixture, list[int]]:
    """The mixture, and for each of its atoms the index of that atom in `side.mol`."""
    if not side.text:
        raise RecordError("no reactants")
    smiles, order = write_canonical(side.mol)
    # Renumbering the atoms would leave the bonds in the order in which the user wrote them.
    return Mixture.from_canonical(smiles), order
