import numpy
from rdkit import Chem

from stepchem.dataset.features import featurise
from stepchem.dataset.mixture import parse_mixture
from stepchem.models import candidates
from stepchem.models.graphs import PackedGraphs


def test_relations_match_rdkits_bonds_and_distances():
    mixtures = [parse_mixture(text) for text in ("N#CCCCCC=Cc1ccccc1.CO", "O", "CC(=O)Cl.N")]
    top_k = 14
    graphs = PackedGraphs(featurise(mixtures), top_k, numpy)
    scores = numpy.random.default_rng(0).normal(size=len(graphs.molecule)).astype("f")
    chosen = candidates.choose(candidates.rank_atoms(scores, graphs), graphs, top_k)
    numbering = candidates.pair_numbering(top_k, numpy)
    for i, (mixture, start) in enumerate(zip(mixtures, graphs.starts, strict=True)):
        best = numpy.argsort(-scores[start : start + mixture.mol.GetNumAtoms()])[:top_k].tolist()
        assert (chosen.atoms[i, : len(best)] - start).tolist() == best
        assert chosen.present[i].sum() == len(best)
        distances = Chem.GetDistanceMatrix(mixture.mol)
        for pair, (a, b) in enumerate(zip(numbering.first, numbering.second, strict=True)):
            if b >= len(best):
                expected = 0
            elif bond := mixture.mol.GetBondBetweenAtoms(best[a], best[b]):
                expected = 4 if bond.GetIsAromatic() else int(bond.GetBondTypeAsDouble())
            elif (distance := distances[best[a], best[b]]) > 1000:
                expected = candidates.OTHER_MOLECULE
            else:
                expected = min(candidates.TWO_APART + distance - 2, candidates.FAR_APART)
            assert chosen.relations[i, pair] == expected


def test_atoms_that_tie_up_to_rounding_are_ranked_in_canonical_order():
    graphs = PackedGraphs(featurise([parse_mixture("c1ccccc1")]), 6, numpy)
    scores = (3 + 1e-6 * numpy.arange(6)).astype("f")
    assert candidates.rank_atoms(scores, graphs).tolist() == [[0, 1, 2, 3, 4, 5]]
