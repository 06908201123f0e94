"""From the search's edit sets to distinct, valid products."""

from dataclasses import dataclass

from stepchem.dataset.mixture import Mixture
from stepchem.dataset.products import Outcome, apply_edits
from stepchem.models.search import EditSet, Proposal

# Once there are enough products, an edit set this unlikely is not worth building.
_NEGLIGIBLE = 2e-3


@dataclass
class Ranked:
    outcome: Outcome
    edits: EditSet
    """The likeliest set that gives this product."""
    score: float
    """Summed over the sets that give it."""


def beam_width(products: int) -> int:
    """Several edit sets give the same product, and some give none."""
    return 2 * products + 2


def rank_products(mixture: Mixture, proposal: Proposal, wanted: int) -> list[Ranked]:
    """Best first. There can be more than `wanted`, or fewer, or none."""
    found: dict[str, Ranked] = {}
    for edits, score in proposal.edit_sets:
        if len(found) >= wanted and score < _NEGLIGIBLE:
            break
        outcome = apply_edits(mixture, edits, proposal.keep)
        if outcome is not None:
            found.setdefault(outcome.product, Ranked(outcome, edits, 0.0)).score += score
    # Products can tie up to rounding. The search's order, which does not vary, then decides.
    for place, ranked in enumerate(found.values()):
        ranked.score *= 1 - 1e-4 * place
    return sorted(found.values(), key=lambda ranked: -ranked.score)
