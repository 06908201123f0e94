"""The sizes and switches that fix the shape of a model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    """Each field is the training flag of the same name."""

    hdim: int = 160
    """Width of the atom network."""
    n_layers: int = 6
    """Depth of the atom network."""
    nn_hidden_dim: int = 64
    """Width of the hidden layer of each head."""
    topK: int = 16
    """Candidate atoms, among which the step networks edit."""
    gwm: bool = True
    """Give each graph a supernode, through the Graph Warp Module."""
    concat_hidden: bool = False
    """Heads read every layer's output, not just the last one's."""
    weight_tying: bool = False
    """The layers of a network share one set of weights."""
    step_hdim: int = 64
    """Width of the stop, pair and action networks."""
    step_layers: int = 1
    """Depth of the stop, pair and action networks."""
    max_steps: int = 8
    """The most edits in one reaction."""
