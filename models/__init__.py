"""The four networks, and how they are trained, searched and stored. No RDKit.

Axes in docstrings: B mixtures, N atoms of all mixtures, A atoms of the largest mixture,
K candidate atoms, P pairs of candidates, S edit states, D width, H attention heads.
"""

from stepchem.models import compat

compat.prepare_chainer()
