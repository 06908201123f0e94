"""The report's pictures: a mixture with the steps drawn on it, and a product."""

import math
from collections.abc import Iterable

from rdkit import Chem

from stepchem.dataset.smiles import read_canonical
from stepchem.reports.depiction import BOND_LENGTH, Depiction, Point, depict
from stepchem.reports.steps import Step, atom_indices

_ROW_WIDTH = 640
_GAP = 56
_MARGIN = 26  # room for highlights and numbers at the edge


def mixture_figure(smiles: str, routes: list[list[Step]]) -> str:
    """The mixture, drawn once, under one overlay of steps for each ranked product."""
    molecules = Chem.GetMolFrags(read_canonical(smiles), asMols=True)
    touched = [_atoms_of(steps) for steps in routes]

    def first_touched(mol: Chem.Mol) -> tuple[int, int]:
        numbers = atom_indices(mol).keys()
        rank = next((r for r, atoms in enumerate(touched) if atoms & numbers), len(touched))
        return rank, -mol.GetNumAtoms()

    # Reacting molecules come first and face each other, so that new bonds cross nothing.
    ordered = sorted(molecules, key=first_touched)
    scene = _arrange([depict(mol, touched[0], right=i == 0) for i, mol in enumerate(ordered)])
    under, over = "", ""
    for rank, steps in enumerate(routes, 1):
        under += f'<g class="route r{rank}">{_highlights(steps, scene.atoms)}</g>'
        over += f'<g class="route r{rank}">{_numbers(steps, scene.atoms)}</g>'
    return _svg(scene, under + scene.shapes + over, "The mixture, with the changed bonds")


def product_figures(smiles: str, steps: list[Step], key: str) -> tuple[str, str]:
    """A mapped product with its reacting atoms and new bonds marked, and a second view of it.

    The second refers to the first by `key`, which must be unique in the page.
    """
    picture = depict(read_canonical(smiles))
    at = picture.atoms
    marks = [_halo(at[number]) for number in sorted(_atoms_of(steps)) if number in at]
    marks += [
        f'<path class="bond {step.kind}" d="M{_xy(at[step.first])}L{_xy(at[step.second])}"/>'
        for step in steps
        if step.kind != "break" and step.first in at and step.second in at
    ]
    drawing = f'<g id="{key}">{"".join(marks)}{picture.shapes}</g>'
    view = f'<use href="#{key}"/>'
    return _svg(picture, drawing, "A product", 12), _svg(picture, view, "The chosen product")


def _arrange(pictures: list[Depiction]) -> Depiction:
    """Set molecules side by side, with '+' between them, in as many rows as they need."""
    rows: list[list[Depiction]] = [[]]
    for picture in pictures:
        if rows[-1] and sum(p.width + _GAP for p in rows[-1]) + picture.width > _ROW_WIDTH:
            rows.append([])
        rows[-1].append(picture)
    shapes, atoms = [], {}
    width = top = 0.0
    for row in rows:
        height, left = max(picture.height for picture in row), 0.0
        for picture in row:
            if picture is not pictures[0]:
                middle = f'x="{left + _GAP / 2:.0f}" y="{top + height / 2:.0f}"'
                shapes.append(f'<text class="plus" {middle}>+</text>')
                left += _GAP
            down = top + (height - picture.height) / 2
            shapes.append(f'<g transform="translate({_xy((left, down))})">{picture.shapes}</g>')
            atoms.update({n: (x + left, y + down) for n, (x, y) in picture.atoms.items()})
            left += picture.width
        width, top = max(width, left), top + height + _MARGIN
    return Depiction("".join(shapes), width, top - _MARGIN, atoms)


def _highlights(steps: list[Step], at: dict[int, Point]) -> str:
    groups = []
    for position, step in enumerate(steps, 1):
        start, end = at[step.first], at[step.second]
        if step.kind == "form":
            bend = _bend(step, at)
            ends = _towards(start, bend, 10), _towards(end, bend, 10)  # clear of the atoms' labels
            line = f'<path class="arc" d="M{_xy(ends[0])}Q{_xy(bend)} {_xy(ends[1])}"/>'
        else:
            line = f'<path class="bond {step.kind}" d="M{_xy(start)}L{_xy(end)}"/>'
        groups.append(f'<g class="step s{position}">{_halo(start)}{_halo(end)}{line}</g>')
    return "".join(groups)


def _numbers(steps: list[Step], at: dict[int, Point]) -> str:
    """A badge beside each step's bond, and the map number beside each reacting atom."""
    taken = list(at.values())
    for step in steps:
        if step.kind == "form":  # keep off the ends of its arc
            taken += [_towards(at[n], _bend(step, at), 18) for n in (step.first, step.second)]
    marks = []
    for position, step in enumerate(steps, 1):
        middle = _halfway(at[step.first], at[step.second])
        if step.kind == "form":
            spot = _halfway(middle, _bend(step, at))
        else:
            spot = _free_spot(middle, 17, taken)
        taken.append(spot)
        marks.append(
            f'<g class="step s{position} badge {step.kind}" transform="translate({_xy(spot)})">'
            f'<circle r="8"/><text>{position}</text></g>'
        )
    for position, step in enumerate(steps, 1):
        for number in sorted(_atoms_of([step]) - _atoms_of(steps[: position - 1])):
            x, y = spot = _free_spot(at[number], 20, taken)
            taken.append(spot)
            place = f'x="{x:.0f}" y="{y:.0f}"'
            marks.append(f'<text class="step s{position} number" {place}>{number}</text>')
    return "".join(marks)


def _bend(step: Step, at: dict[int, Point]) -> Point:
    """The control point of a new bond's arc, on the side where its middle is further from atoms."""
    start, end = at[step.first], at[step.second]
    (x, y), length = _halfway(start, end), math.dist(start, end) or 1.0
    reach = min(0.45 * length, 2.5 * BOND_LENGTH) / length
    dx, dy = (end[1] - start[1]) * reach, (start[0] - end[0]) * reach
    sides = (x + dx, y + dy), (x - dx, y - dy)
    return max(sides, key=lambda side: _clearance(_halfway((x, y), side), at.values()))


def _free_spot(centre: Point, radius: float, taken: list[Point]) -> Point:
    near = [p for p in taken if 0 < math.dist(p, centre) < 3 * BOND_LENGTH]
    angles = (-math.pi / 2 + k * math.pi / 6 for k in range(12))
    ring = [(centre[0] + radius * math.cos(a), centre[1] + radius * math.sin(a)) for a in angles]
    return max(ring, key=lambda spot: _clearance(spot, near))


def _clearance(spot: Point, points: Iterable[Point]) -> float:
    return min((math.dist(spot, point) for point in points), default=0.0)


def _halfway(start: Point, end: Point) -> Point:
    return (start[0] + end[0]) / 2, (start[1] + end[1]) / 2


def _towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / max(math.dist(start, end), distance)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _atoms_of(steps: list[Step]) -> set[int]:
    return {number for step in steps for number in (step.first, step.second)}


def _halo(point: Point) -> str:
    return f'<circle class="halo" cx="{point[0]:.1f}" cy="{point[1]:.1f}" r="10"/>'


def _xy(point: Point) -> str:
    return f"{point[0]:.1f},{point[1]:.1f}"


def _svg(picture: Depiction, content: str, label: str, margin: int = _MARGIN) -> str:
    width, height = round(picture.width + 2 * margin), round(picture.height + 2 * margin)
    return (
        f'<svg role="img" aria-label="{label}" width="{width}" height="{height}" '
        f'viewBox="{-margin} {-margin} {width} {height}">{content}</svg>'
    )
