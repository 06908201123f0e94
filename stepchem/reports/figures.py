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
    formed = {step for steps in routes for step in steps if step.kind == "form"}
    bends = {step: _bend(step, scene.atoms) for step in formed}
    for rank, steps in enumerate(routes, 1):
        under += f'<g class="route r{rank}">{_highlights(steps, scene.atoms)}</g>'
        over += f'<g class="route r{rank}">{_annotations(steps, scene.atoms, bends)}</g>'
    return _svg(scene, under + scene.shapes + over, "The mixture, with the changed bonds")


def product_figures(smiles: str, steps: list[Step], key: str) -> tuple[str, str]:
    """A mapped product with its reacting atoms and new bonds marked, and a second view of it.

    The second refers to the first by `key`, which must be unique in the page.
    """
    picture = depict(read_canonical(smiles))
    at = picture.atoms
    marks = [_halo(at[number]) for number in sorted(_atoms_of(steps)) if number in at]
    marks += [
        _bond(step, at)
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
        line = "" if step.kind == "form" else _bond(step, at)
        halos = _halo(at[step.first]) + _halo(at[step.second])
        groups.append(f'<g class="step s{position}">{halos}{line}</g>')
    return "".join(groups)


def _annotations(steps: list[Step], at: dict[int, Point], bends: dict[Step, Point]) -> str:
    """An arc for each new bond, a badge for each step, and each reacting atom's map number."""
    taken = list(at.values())
    for step in filter(bends.__contains__, steps):
        taken += _along_arc(at[step.first], bends[step], at[step.second])
    marks = []
    for position, step in enumerate(steps, 1):
        start, end = at[step.first], at[step.second]
        if step in bends:
            arc, spot = _arc(start, bends[step], end), _between(_between(start, end), bends[step])
        else:
            arc, spot = "", _free_spot(_between(start, end), 17, taken)
        taken.append(spot)
        marks.append(
            f'<g class="step s{position} {step.kind}">{arc}<g class="badge" '
            f'transform="translate({_xy(spot)})"><circle r="8"/><text>{position}</text></g></g>'
        )
    for position, step in enumerate(steps, 1):
        for number in sorted(_atoms_of([step]) - _atoms_of(steps[: position - 1])):
            x, y = spot = _free_spot(at[number], 20, taken)
            taken.append(spot)
            place = f'x="{x:.0f}" y="{y:.0f}"'
            marks.append(f'<text class="step s{position} number" {place}>{number}</text>')
    return "".join(marks)


def _arc(start: Point, bend: Point, end: Point) -> str:
    """It stops short of the atoms' labels, in dots that tell its ends from atoms that it passes."""
    first, last = _xy(_towards(start, bend, 9)), _xy(_towards(end, bend, 9))
    return (
        f'<path class="arc" d="M{first}Q{_xy(bend)} {last}"/>'
        f'<path class="ends" d="M{first}h0M{last}h0"/>'
    )


def _bond(step: Step, at: dict[int, Point]) -> str:
    return f'<path class="bond {step.kind}" d="M{_xy(at[step.first])}L{_xy(at[step.second])}"/>'


def _bend(step: Step, at: dict[int, Point]) -> Point:
    """The control point of a new bond's arc, on the side where it best avoids other atoms."""
    start, end = at[step.first], at[step.second]
    (x, y), length = _between(start, end), math.dist(start, end) or 1.0
    reach = min(0.45 * length, 2.5 * BOND_LENGTH) / length
    dx, dy = (end[1] - start[1]) * reach, (start[0] - end[0]) * reach
    others = [p for p in at.values() if p not in (start, end) and math.dist(p, (x, y)) < length]

    def room(bend: Point) -> float:
        return min(_clearance(spot, others) for spot in _along_arc(start, bend, end))

    # Any arc with enough room will do, and the first of those is the best looking.
    bends = [(x + k * dx, y + k * dy) for k in (1, -1, 0.4, -0.4, 1.6, -1.6)]
    return max(bends, key=lambda bend: min(room(bend), BOND_LENGTH / 2))


def _along_arc(start: Point, bend: Point, end: Point) -> list[Point]:
    shares = (k / 12 for k in range(1, 12))
    return [_between(_between(start, bend, t), _between(bend, end, t), t) for t in shares]


def _free_spot(centre: Point, radius: float, taken: list[Point]) -> Point:
    near = [p for p in taken if 0 < math.dist(p, centre) < 3 * BOND_LENGTH]
    angles = (-math.pi / 2 + k * math.pi / 6 for k in range(12))
    ring = [(centre[0] + radius * math.cos(a), centre[1] + radius * math.sin(a)) for a in angles]
    return max(ring, key=lambda spot: _clearance(spot, near))


def _clearance(spot: Point, points: Iterable[Point]) -> float:
    return min((math.dist(spot, point) for point in points), default=math.inf)


def _between(start: Point, end: Point, share: float = 0.5) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _towards(start: Point, end: Point, distance: float) -> Point:
    return _between(start, end, distance / max(math.dist(start, end), distance))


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
