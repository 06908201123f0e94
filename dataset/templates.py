"""A small built-in data set: textbook reactions with varied substituents.

It lets training run with nothing downloaded. It is far too regular to teach real chemistry.
"""

import random
from functools import cache
from itertools import product
from string import Formatter

from rdkit import Chem

# Each group is attached by its first atom, and carries nothing that would react instead.
_ALKYL = [
    *("C", "CC", "CCC", "C(C)C", "CC(C)C", "CCCC", "C1CC1", "C1CCCC1", "C1CCCCC1", "CCOC"),
    *("Cc1ccccc1", "CCc1ccccc1", "C1CCOCC1", "CC(F)(F)F", "Cc1ccco1"),
]
_ARYL = [
    *("c1ccccc1", "c1ccc(C)cc1", "c1ccc(OC)cc1", "c1ccc(F)cc1", "c1cccc(C(F)(F)F)c1"),
    *("c1ccccc1C", "c1cccnc1", "c1ccncc1", "c1cccs1", "c1ccc2ccccc2c1", "c1ccc2OCOc2c1"),
    *("c1cc(C)cc(C)c1", "c1cncnc1", "c1cnn(C)c1", "c1ccc(F)cc1F"),
]
_GROUPS = {
    "R": _ALKYL + _ARYL,
    "R2": _ALKYL + _ARYL,
    "Alk": _ALKYL,
    "Ar": _ARYL,
}

_BASES = ("CCN(CC)CC", "CCN(C(C)C)C(C)C", "c1ccncc1")
_CARBONATES = ("O=C([O-])[O-].[K+].[K+]", "O=C([O-])[O-].[Cs+].[Cs+]")
_SOLVENTS = ("", "", "", "ClCCl", "C1CCOC1", "CN(C)C=O", "Cc1ccccc1", "CC#N", "C1COCCO1")

# name: (reactants, product, reagents to choose from). Rings use the label 9, which no group does.
_TEMPLATES: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "amide from acid chloride": (
        "Cl[C:1](=[O:2]){R}.[NH2:3]{R2}",
        "[C:1](=[O:2])({R})[NH:3]{R2}",
        _BASES,
    ),
    "Fischer esterification": (
        "O[C:1](=[O:2]){R}.[OH:3]{Alk}",
        "[C:1](=[O:2])({R})[O:3]{Alk}",
        ("O=S(=O)(O)O", "Cl"),
    ),
    "sulfonamide": (
        "Cl[S:1](=[O:2])(=[O:3]){Ar}.[NH2:4]{R}",
        "[S:1](=[O:2])(=[O:3])({Ar})[NH:4]{R}",
        _BASES,
    ),
    "urea from isocyanate": (
        "[O:1]=[C:2]=[N:3]{R}.[NH2:4]{Alk}",
        "[O:1]=[C:2]([NH:3]{R})[NH:4]{Alk}",
        ("",),
    ),
    "Williamson ether": ("Br[CH2:1]{R}.[OH:2]{Ar}", "[CH2:1]({R})[O:2]{Ar}", _CARBONATES),
    "Suzuki coupling": (
        "Br[c:1]9[cH:2][cH:3][c:4]({Alk})[cH:5][cH:6]9.OB(O){Ar}",
        "[c:1]9({Ar})[cH:2][cH:3][c:4]({Alk})[cH:5][cH:6]9",
        tuple(f"[Pd].{base}" for base in _CARBONATES),
    ),
    "Sonogashira coupling": (
        "I{Ar}.[CH:1]#[C:2]{R}",
        "[C:1]({Ar})#[C:2]{R}",
        tuple(f"[Pd].[Cu]I.{base}" for base in _BASES[:2]),
    ),
    "aromatic substitution": (
        "Cl[c:1]9[n:2][cH:3][c:4]({Ar})[cH:5][n:6]9.[NH2:7]{Alk}",
        "[c:1]9([NH:7]{Alk})[n:2][cH:3][c:4]({Ar})[cH:5][n:6]9",
        _BASES[:2],
    ),
    "reductive amination": (
        "O=[CH:1]{R}.[NH2:2]{Alk}",
        "[CH2:1]({R})[NH:2]{Alk}",
        ("[BH3-]C#N.[Na+]",),
    ),
    "Grignard addition": (
        "[O:1]=[CH:2]{R}.Br[Mg][CH2:3]{Alk}",
        "[OH:1][CH:2]({R})[CH2:3]{Alk}",
        ("",),
    ),
    "Wittig olefination": (
        "O=[CH:1]{R}.c1ccccc1P(c1ccccc1)(c1ccccc1)=[CH:2]{Ar}",
        "[CH:1]({R})=[CH:2]{Ar}",
        ("",),
    ),
    "ketone reduction": ("[O:1]=[C:2]({Ar}){Alk}", "[OH:1][CH:2]({Ar}){Alk}", ("[BH4-].[Na+]",)),
    "alcohol oxidation": ("[OH:1][CH:2]({Ar}){Alk}", "[O:1]=[C:2]({Ar}){Alk}", ("O=[Mn]=O",)),
    "nitro reduction": (
        "[O-][N+:1](=O)[c:2]9[cH:3][cH:4][c:5]({R})[cH:6][cH:7]9",
        "[NH2:1][c:2]9[cH:3][cH:4][c:5]({R})[cH:6][cH:7]9",
        ("[H][H].[Pd]", "[Fe].Cl"),
    ),
    "ester hydrolysis": (
        "C[O:1][C:2](=[O:3])[CH:4]({Ar}){Alk}",
        "[OH:1][C:2](=[O:3])[CH:4]({Ar}){Alk}",
        ("[Li+].[OH-].O", "[Na+].[OH-].O"),
    ),
    "Boc removal": (
        "CC(C)(C)OC(=O)[N:1]({Alk})[CH2:2]{Ar}",
        "[NH:1]({Alk})[CH2:2]{Ar}",
        ("O=C(O)C(F)(F)F", "Cl"),
    ),
}


def builtin_reactions(count: int, seed: int) -> list[str]:
    """`count` distinct mapped reaction SMILES, the reaction types taking turns.

    A larger count with the same seed extends the list. ValueError if there are not that many.
    """
    rng = random.Random(seed)
    queues = [(template, _substituents(template[0], rng)) for template in _TEMPLATES.values()]
    if count > (available := sum(len(queue) for _, queue in queues)):
        raise ValueError(f"there are only {available} built-in reactions")
    reactions: list[str] = []
    while len(reactions) < count:
        for (reactants, made, reagents), queue in queues:
            if queue:
                groups = {name: _mapped(smiles, name) for name, smiles in queue.pop().items()}
                others = ".".join(filter(None, (rng.choice(reagents), rng.choice(_SOLVENTS))))
                reactions.append(f"{reactants}>{others}>{made}".format(**groups))
    return reactions[:count]


def _substituents(reactants: str, rng: random.Random) -> list[dict[str, str]]:
    """Every way to fill the template's places, shuffled."""
    names = [name for _, name, _, _ in Formatter().parse(reactants) if name]
    choices = [dict(zip(names, c, strict=True)) for c in product(*(_GROUPS[n] for n in names))]
    rng.shuffle(choices)
    return choices


@cache
def _mapped(group: str, place: str) -> str:
    """The group with map numbers that no template and no other place uses."""
    mol = Chem.MolFromSmiles("*" + group)
    for index in range(1, mol.GetNumAtoms()):
        mol.GetAtomWithIdx(index).SetAtomMapNum(10 + 20 * list(_GROUPS).index(place) + index)
    return Chem.MolToSmiles(mol, canonical=False).removeprefix("*")
