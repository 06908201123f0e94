"""Draw one molecule as compact SVG, and say where its atoms landed."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from stepchem.reports.steps import atom_indices

Point = tuple[float, float]

BOND_LENGTH = 28  # pixels

# RDKit repeats a 150-character style on every stroke; the page's style sheet says it once.
_ELEMENT = re.compile(r"<(path|text) ([^>]*?)/?>(?:([^<]*)</text>)?")
_ATTRIBUTE = re.compile(r"(\w+)='([^']*)'")


@dataclass(frozen=True)
class Depiction:
    """SVG elements that fill a box whose top left is the origin."""

    shapes: str
    width: float
    height: float
    atoms: dict[int, Point]  # by map number


def depict(mol: Chem.Mol, facing: Collection[int] = (), right: bool = True) -> Depiction:
    """Draw `mol` without its map numbers, with the atoms numbered `facing` on the right or left."""
    mol = Chem.Mol(mol)
    index = atom_indices(mol)
    index.pop(0, None)
    for i in index.values():
        mol.GetAtomWithIdx(i).SetAtomMapNum(0)
    Chem.FindPotentialStereoBonds(mol)  # an unassigned double bond is drawn crossed, not as E
    rdDepictor.Compute2DCoords(mol, useRingTemplates=True)
    rdDepictor.StraightenDepiction(mol)
    conformer = mol.GetConformer()
    positions = conformer.GetPositions()
    chosen = [index[number] for number in facing if number in index]
    if chosen and (positions[chosen, 0].mean() > positions[:, 0].mean()) != right:
        # Wedges are assigned later, from these positions, so a mirror image is the same molecule.
        conformer.SetPositions(positions * np.array([-1.0, 1.0, 1.0]))

    drawer = rdMolDraw2D.MolDraw2DSVG(-1, -1, -1, -1, True)
    options: Any = drawer.drawOptions()  # RDKit's stubs mistype its fields
    options.clearBackground = False
    options.scalingFactor = BOND_LENGTH / 1.5
    options.fixedFontSize = 14
    options.padding = 0.0
    options.additionalAtomLabelPadding = 0.08
    options.updateAtomPalette({9: (0.1, 0.55, 0.55), 16: (0.65, 0.55, 0), 17: (0, 0.55, 0)})
    drawer.DrawMolecule(mol)
    drawer.FinishDrawing()
    points = {number: drawer.GetDrawCoords(i) for number, i in index.items()}
    atoms = {number: (point.x, point.y) for number, point in points.items()}
    return Depiction(_compact(drawer.GetDrawingText()), drawer.Width(), drawer.Height(), atoms)


def _compact(svg: str) -> str:
    """Keep the geometry and colours only, with one path for all the strokes of a colour."""
    strokes: dict[str, list[str]] = {}
    others = []
    for tag, attribute_text, content in _ELEMENT.findall(svg):
        given = dict(_ATTRIBUTE.findall(attribute_text))
        style = dict(item.split(":") for item in given.get("style", "").split(";") if item)
        if tag == "text":
            size = "" if style["font-size"] == "14px" else f' font-size="{style["font-size"]}"'
            content = content.replace("-", "&minus;")  # a hyphen is too faint for a charge
            place = f'x="{given["x"]}" y="{given["y"]}"'
            others.append(f'<text {place}{size} fill="{style["fill"]}">{content}</text>')
            continue
        outline = re.sub(r" ?([MLQZ]) ?", r"\1", given["d"])
        if style["fill"] == "none" and "stroke-dasharray" not in style:
            strokes.setdefault(style["stroke"], []).append(outline)
        else:  # a wedge, a radical's dot or a dashed bond
            dashes = ' stroke-dasharray="4 3"' if "stroke-dasharray" in style else ""
            paint = f'fill="{style["fill"]}" stroke="{style["stroke"]}"{dashes}'
            others.append(f'<path d="{outline}" {paint}/>')
    paths = [f'<path d="{"".join(d)}" stroke="{colour}"/>' for colour, d in strokes.items()]
    return "".join(paths + others)
