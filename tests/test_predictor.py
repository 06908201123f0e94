import random

import pytest
from rdkit import Chem

from stepchem import Predictor, RecordError
from stepchem.dataset.templates import builtin_reactions

AMIDE = "CC(=O)Cl.NCc1ccccc1"
RIVALS = f"{AMIDE}.NCCC.NC1CCCC1"
SYMMETRIC = ["NCCN.CC(=O)OC(C)=O.C1CCOC1", "Brc1ccc(Br)cc1.OB(O)c1ccccc1.CC(C)(C)[O-].[K+]"]


@pytest.fixture(scope="module")
def predictor(model_path):
    return Predictor.load(model_path)


def assert_same(ours, theirs):
    assert [(p.product, p.edits, p.mapped_reaction) for p in ours] == [
        (p.product, p.edits, p.mapped_reaction) for p in theirs
    ]
    assert [p.probability for p in ours] == pytest.approx([p.probability for p in theirs], abs=1e-4)


def respell(smiles, rng):
    mol = Chem.MolFromSmiles(smiles)
    order = rng.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms())
    mol = Chem.RenumberAtoms(mol, order)
    for atom, number in zip(mol.GetAtoms(), order, strict=True):
        atom.SetAtomMapNum(number * rng.randrange(3))
    return Chem.MolToSmiles(mol, canonical=False, kekuleSmiles=rng.random() < 0.5)


def test_products_are_ranked_distinct_and_valid(predictor):
    (plain,), found = predictor.predict([AMIDE], products=1)[0], predictor.predict([RIVALS])[0]
    assert plain.product == "CC(=O)NCc1ccccc1"
    assert len({p.product for p in found}) == len(found) > 1
    assert all(Chem.CanonSmiles(p.product) == p.product for p in found)
    chances = [p.probability for p in found]
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) < 1


@pytest.mark.parametrize("mixture", [AMIDE, *SYMMETRIC])
def test_atom_order_maps_spelling_and_a_given_product_change_nothing(predictor, mixture):
    rng = random.Random(0)
    spellings = [respell(mixture, rng) for _ in range(6)]
    spellings += [
        Chem.MolFromSmiles(mixture),
        f"{mixture}>>CCO",
        mixture.replace(".", ">", 1) + ">",
    ]
    (expected,) = predictor.predict([mixture])
    for found in predictor.predict(spellings):
        assert_same(found, expected)


def test_neither_the_rest_of_the_batch_nor_the_workers_change_a_prediction(predictor):
    mixtures = [*SYMMETRIC, "O", "C" * 200, *builtin_reactions(70, seed=5)]
    for mixture, found in zip(mixtures, predictor.predict(mixtures, workers=2), strict=True):
        assert_same(found, predictor.predict([mixture])[0])


def test_asking_for_fewer_products_keeps_the_first_ones(predictor):
    assert predictor.predict([RIVALS], products=2)[0] == predictor.predict([RIVALS])[0][:2]


def test_a_bad_input_raises_in_predict_and_is_passed_over_in_stream(predictor):
    with pytest.raises(RecordError, match="index 1"):
        predictor.predict([AMIDE, "C1CC"])
    results = list(predictor.stream(["C1CC", AMIDE, None, "[Xe]"]))
    assert [bool(result.error) for result in results] == [True, False, True, False]
    assert [bool(result.predictions) for result in results] == [False, True, False, False]


def test_a_bare_string_is_not_taken_for_a_list_of_letters(predictor):
    with pytest.raises(TypeError, match="list"):
        predictor.predict("CCO")
