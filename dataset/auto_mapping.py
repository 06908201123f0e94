"""Atom maps from RXNMapper, for reactions that have none that can be used."""

import logging
import os
import warnings
from typing import Any

from stepchem.dataset.mixture import parse_mixture
from stepchem.dataset.reaction import parse_reaction, recorded_product
from stepchem.errors import RecordError, StepchemError


class Mapper:
    """Loads RXNMapper once, in a way that forked workers can share."""

    def __init__(self) -> None:
        self._model = _load_model()

    def with_maps(self, text: str) -> str:
        """`text` itself if its maps can be used, and otherwise the reaction mapped afresh."""
        try:
            parse_reaction(text)
        except RecordError:
            # These raise again if the fault was not in the maps.
            return self._map(parse_mixture(text).smiles, recorded_product(text))
        return text

    def _map(self, mixture: str, product: str) -> str:
        # One at a time: a reaction that is too long would fail its whole batch, and on a CPU the
        # padding makes batches slower.
        try:
            (result,) = self._model.get_attention_guided_atom_maps([f"{mixture}>>{product}"])
        except Exception as error:  # it has no error type of its own
            raise RecordError(f"RXNMapper cannot map it: {error}") from error
        mapped: str = result["mapped_rxn"]
        if (parse_mixture(mapped).smiles, recorded_product(mapped)) != (mixture, product):
            raise RecordError("RXNMapper cannot map it: it changed a molecule")
        return mapped


def _load_model() -> Any:
    # Neither CUDA nor PyTorch's threads survive a fork. Each worker has one core anyway.
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    try:
        with warnings.catch_warnings(action="ignore"):  # about its use of pkg_resources
            import rxnmapper
            import torch
    except ImportError as error:
        raise StepchemError(
            f'--map needs the map extra ({error}): run `pip install ".[map]"` in the checkout'
        ) from error
    torch.set_num_threads(1)
    # It would warn about each overlong reaction, which is reported with its line instead.
    logging.getLogger("transformers").setLevel(logging.ERROR)
    return rxnmapper.RXNMapper()
