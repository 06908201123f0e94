"""A recorded reaction: its mixture, its main product, and the edits between the two."""

from dataclasses import dataclass

from rdkit import Chem

from stepchem.dataset.edits import Edit, derive_edits
from stepchem.dataset.mapping import match_labels, simplest_mapping
from stepchem.dataset.mixture import Mixture, canonical_mixture
from stepchem.dataset.products import Outcome, apply_edits
from stepchem.dataset.smiles import Side, has_stereo, read_canonical, read_side, split_reaction
from stepchem.errors import RecordError

__all__ = ["Edit", "Reaction", "parse_reaction", "recorded_product", "without_stereo"]


@dataclass(frozen=True)
class Reaction:
    mixture: Mixture
    product: str
    """The largest recorded molecule: canonical, with stereochemistry."""
    edits: tuple[Edit, ...]
    """Sorted. Empty when only hydrogens, charges or stereochemistry change."""
    in_product: tuple[int, ...]
    """The mixture atoms that make up `product`, sorted."""

    def replay(self) -> Outcome | None:
        """What a model would predict if it got the edits and `in_product` exactly right."""
        keep = [float(atom in self.in_product) for atom in range(self.mixture.mol.GetNumAtoms())]
        return apply_edits(self.mixture, self.edits, keep)


def parse_reaction(text: str) -> Reaction:
    """Read an atom-mapped reaction. Only the atoms of the main product need to be mapped.

    A RecordError reads "kind" or "kind: detail".
    """
    left, right = split_reaction(text)
    reactants, products = read_side(left), read_side(right)
    mixture, order = canonical_mixture(reactants)
    product, atoms = _main_product(products)
    reactant_labels, product_labels = reactants.labels(), products.labels()
    origins = match_labels([reactant_labels[i] for i in order], [product_labels[i] for i in atoms])
    origins, changes = simplest_mapping(mixture.mol, product, origins)
    edits = derive_edits(mixture, product, origins, changes)
    return Reaction(mixture, Chem.MolToSmiles(product), edits, tuple(sorted(origins)))


def recorded_product(text: str) -> str:
    """Canonical SMILES of the largest molecule after the last '>'. Needs no maps."""
    return Chem.MolToSmiles(_main_product(read_side(split_reaction(text)[1]))[0])


def without_stereo(smiles: str) -> str:
    """Canonical `smiles` with its centres and double bonds unassigned. Isotopes stay."""
    if not has_stereo(smiles):
        return smiles
    mol = read_canonical(smiles)
    Chem.RemoveStereochemistry(mol)
    # Reading it again drops a hydrogen that was only there to give an imine its geometry.
    return Chem.MolToSmiles(read_side(Chem.MolToSmiles(mol)).mol)


def _main_product(products: Side) -> tuple[Chem.Mol, tuple[int, ...]]:
    """The molecule with the most heavy atoms, and its atoms' indices in `products.mol`."""
    if not products.text:
        raise RecordError("no product")
    fragments = Chem.GetMolFrags(products.mol)
    if len(fragments) == 1:
        return products.mol, fragments[0]
    molecules = zip(Chem.GetMolFrags(products.mol, asMols=True), fragments, strict=True)
    return max(molecules, key=lambda pair: (pair[0].GetNumHeavyAtoms(), Chem.MolToSmiles(pair[0])))
