"""The chemistry on real patent reactions. Skipped where they are not at hand."""

import re
from itertools import combinations, islice
from pathlib import Path

import pytest
from rdkit import Chem

from stepchem.dataset.reaction import parse_reaction, without_stereo
from stepchem.dataset.readers import read_records
from stepchem.errors import RecordError

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the public reaction data is not here")


def reactions(name, limit=None, matching=""):
    texts = (record.smiles for record in read_records(DATA / name))
    for text in islice((text for text in texts if re.search(matching, text)), limit):
        try:
            reaction = parse_reaction(text)
        except RecordError:
            continue
        if reaction.edits:
            yield reaction


@pytest.mark.parametrize(
    ("name", "share"), [("uspto_mit/valid.txt.proc.gz", 0.985), ("formats/lowe_raw.tsv.gz", 0.96)]
)
def test_true_edits_give_back_the_recorded_product(name, share):
    hits = [
        bool(made := reaction.replay())
        and without_stereo(made.product) == without_stereo(reaction.product)
        for reaction in reactions(name, 600)
    ]
    assert len(hits) > 500
    assert sum(hits) / len(hits) >= share


def local_stereo(mol, names):
    """Each centre's hand and each double bond's shape, relative to the neighbours' `names`."""
    found = {}
    for atom in mol.GetAtoms():
        if atom.GetChiralTag() != Chem.ChiralType.CHI_UNSPECIFIED:
            around = [names[bond.GetOtherAtomIdx(atom.GetIdx())] for bond in atom.GetBonds()]
            swaps = sum(a > b for a, b in combinations(around, 2))
            found[frozenset([names[atom.GetIdx()]])] = (int(atom.GetChiralTag()) + swaps) % 2
    for bond in mol.GetBonds():
        if bond.GetStereo() != Chem.BondStereo.STEREONONE:
            ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            flips = bond.GetStereo() in (Chem.BondStereo.STEREOZ, Chem.BondStereo.STEREOCIS)
            for end, reference in zip(ends, bond.GetStereoAtoms(), strict=True):
                around = {atom.GetIdx() for atom in mol.GetAtomWithIdx(end).GetNeighbors()}
                flips += names[reference] != min(names[i] for i in around - set(ends))
            found[frozenset(names[end] for end in ends)] = flips % 2
    return found


def test_true_edits_never_flip_or_invent_stereochemistry():
    kept = 0
    for reaction in reactions("extra/uspto50k_valid.csv.gz", matching=r"[@/\\].*>>"):
        mol, outcome = reaction.mixture.mol, reaction.replay()
        before = local_stereo(mol, range(mol.GetNumAtoms()))
        after = local_stereo(outcome.mol, outcome.atoms)
        assert after.items() <= before.items(), reaction
        kept += len(after)
    assert kept == 1728
