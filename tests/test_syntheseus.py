import pytest

syntheseus = pytest.importorskip("syntheseus", reason="needs the syntheseus extra")


@pytest.fixture(scope="module")
def model():
    from stepchem.syntheseus import StepchemModel

    return StepchemModel(use_cache=True)


def bag(*smiles):
    return syntheseus.Bag(syntheseus.Molecule(each) for each in smiles)


def test_it_is_a_forward_model_that_ranks_products(model):
    reactants = bag("CC(=O)Cl", "NCc1ccccc1")
    (reactions,) = model([reactants], num_results=3)
    assert isinstance(model, syntheseus.ForwardReactionModel)
    assert reactions[0] == syntheseus.Reaction(reactants, bag("CC(=O)NCc1ccccc1"))
    probabilities = [reaction.metadata["probability"] for reaction in reactions]
    assert len(probabilities) <= 3
    assert probabilities == sorted(probabilities, reverse=True)


def test_a_bag_that_is_refused_gets_no_reactions_and_the_rest_go_on(model):
    refused, answered = model([bag("C" * 501), bag("CC(=O)Cl", "NCc1ccccc1")])
    assert list(refused) == []
    assert answered[0].products_str == "CC(=O)NCc1ccccc1"
