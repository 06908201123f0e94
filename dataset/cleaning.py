"""A recorded reaction -> one checked line of a `.proc` file."""

from dataclasses import dataclass

from rdkit import Chem

from stepchem.dataset.mapping import match_labels, simplest_mapping
from stepchem.dataset.mixture import canonical_mixture
from stepchem.dataset.products import Outcome
from stepchem.dataset.reaction import Reaction, parse_reaction, without_stereo
from stepchem.dataset.smiles import read_canonical, read_side, split_reaction, write_canonical
from stepchem.errors import RecordError


@dataclass(frozen=True)
class Cleaned:
    line: str
    """'mixture>>main product', every atom mapped; a space; edits such as '2-4-0.0;2-5-1.0'."""
    identity: str
    """The same for two records of one reaction, however they were written and mapped."""
    edits: int
    reacting_atoms: int


def clean_reaction(text: str) -> Cleaned:
    """Raises RecordError unless the mapped reaction has edits, and they give its product."""
    recorded = parse_reaction(text)
    if not recorded.edits:
        raise RecordError("no bond changes")
    mapped = _renumbered(text, recorded)
    # The edits are those of the line as written: between symmetric atoms, reading it again
    # may choose differently.
    reaction = parse_reaction(mapped)
    if _identity(reaction) != _identity(recorded):
        raise RecordError("its stereochemistry cannot be written with atom maps")
    _check_round_trip(reaction)
    numbers = [int(number) for _, number in _mixture_labels(mapped)]
    edits = sorted((*sorted((numbers[a], numbers[b])), order) for a, b, order in reaction.edits)
    column = ";".join(f"{first}-{second}-{order:.1f}" for first, second, order in edits)
    atoms = {atom for edit in edits for atom in edit[:2]}
    return Cleaned(f"{mapped} {column}", _identity(reaction), len(edits), len(atoms))


def _identity(reaction: Reaction) -> str:
    return f"{reaction.mixture.smiles}>>{reaction.product}"


def _mixture_labels(text: str) -> list[tuple[str, str]]:
    """The (symbol, map number) that `text` gives each atom of its mixture."""
    reactants = read_side(split_reaction(text)[0])
    labels = reactants.labels()
    return [labels[index] for index in canonical_mixture(reactants)[1]]


def _renumbered(text: str, reaction: Reaction) -> str:
    """Leaving groups often come unmapped, and the edits need numbers for them.

    The product is the recorded one, which may have stereochemistry that the edits cannot give.
    """
    products = read_side(split_reaction(text)[1])
    labels = products.labels()
    molecules = zip(
        Chem.GetMolFrags(products.mol, asMols=True), Chem.GetMolFrags(products.mol), strict=True
    )
    mol, atoms = next(pair for pair in molecules if Chem.MolToSmiles(pair[0]) == reaction.product)
    smiles, order = write_canonical(mol)
    product = read_canonical(smiles)
    origins = match_labels(_mixture_labels(text), [labels[atoms[index]] for index in order])
    origins, _ = simplest_mapping(reaction.mixture.mol, product, origins)
    return Outcome(smiles, reaction.mixture, product, tuple(origins)).mapped_reaction


def _check_round_trip(reaction: Reaction) -> None:
    """Training on edits that give another product would teach the model that product."""
    outcome = reaction.replay()
    if outcome is None or without_stereo(outcome.product) != without_stereo(reaction.product):
        made = "no valid molecule" if outcome is None else outcome.product
        raise RecordError(f"its edits do not give its product: they give {made}")
