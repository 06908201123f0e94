"""The command line of a training run."""

import argparse
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from stepchem.dataset.readers import add_read_arguments
from stepchem.errors import StepchemError
from stepchem.models.architecture import Architecture
from stepchem.training.folder import DEFAULT_OUT
from stepchem.training.settings import ARCHITECTURE_FLAGS, DEFAULTS, FINE_TUNING_RATE, Settings

COMMUNICATORS = ("flat", "naive", "parameter_server", "pure_nccl", "non_cuda_aware")
_ARCHITECTURE_HELP = {
    "hdim": "width of the atom network",
    "n_layers": "layers of the atom network",
    "nn_hidden_dim": "width of the heads",
    "topK": "candidate atoms",
    "gwm": "use the graph warp module's supernode",
    "concat_hidden": "the heads read every layer's output",
    "weight_tying": "all layers of a network share their weights",
    "step_hdim": "width of the stop, pair and action networks",
    "step_layers": "layers of those networks",
    "max_steps": "most bond edits in a reaction",
}


@dataclass(frozen=True)
class Flags:
    """Only what the user typed, since a snapshot or a model may decide the rest."""

    out: Path | None
    resume: Path | None
    given: dict[str, Any]


def parse_flags(argv: Sequence[str]) -> Flags:
    typed = vars(_parser().parse_args(argv))
    given = {name: value for name, value in typed.items() if value is not None}
    if "product_file" in given:
        given["product_file"] = _absolute(given["product_file"])
    return Flags(given.pop("out", None), given.pop("resume", None), given)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would print its usage once on every rank.
        raise StepchemError(f"{message} (--help lists the flags)")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("stepchem train", description="Train the four networks, or fine-tune them.")
    _add_data_flags(parser.add_argument_group("data").add_argument)
    _add_learning_flags(parser.add_argument_group("learning").add_argument)
    _add_architecture_flags(parser.add_argument_group("architecture").add_argument)
    _add_folder_flags(parser.add_argument_group("the run's folder").add_argument)
    _add_hardware_flags(parser.add_argument_group("hardware").add_argument)
    add_read_arguments(parser)
    return parser


def _add_data_flags(add: Callable[..., Any]) -> None:
    add(
        "--train_path",
        nargs="+",
        action="extend",
        type=_absolute,
        metavar="FILE",
        help="mapped reactions; a file named twice weighs twice (default: dataset/train.txt.proc)",
    )
    add(
        "--valid_path",
        type=_absolute,
        metavar="FILE",
        help="default: dataset/valid.txt.proc, or a share held out of your own --train_path",
    )
    add(
        "--size",
        choices=("debug", "normal", "all"),
        help="debug: 100 training and 40 validation reactions; normal: 15,000 (default: all)",
    )


def _add_learning_flags(add: Callable[..., Any]) -> None:
    def tuned(name: str, text: str) -> str:
        cpu, gpu = DEFAULTS["cpu"][name], DEFAULTS["gpu"][name]
        return f"{text} (default: {cpu}{'' if gpu == cpu else f', or {gpu} with --gpu'})"

    add("--batch_size", "-b", type=_COUNT, help=tuned("batch_size", "reactions per rank per step"))
    add("--epoch", "-e", type=_COUNT, help=tuned("epoch", "passes over the data"))
    add("--lr", type=_AMOUNT, help=tuned("lr", "Adam's peak alpha"))
    add("--pairlr", type=_AMOUNT, help="the pair network's alpha (default: --lr)")
    add(
        "--decay_iter",
        type=_COUNT,
        help="replace warm-up and linear decay: multiply every alpha by 0.9 each so many steps",
    )
    add("--dropout", type=_SHARE, help=tuned("dropout", "share of activations dropped"))
    add("--weight_decay", type=_AMOUNT, help=tuned("weight_decay", "decoupled, as in AdamW"))
    add("--seed", type=_SEED, help=f"decides all that is random (default: {Settings.seed})")
    add(
        "--init",
        type=lambda text: text if text == "pretrained" else _absolute(text),
        metavar="MODEL",
        help=f"fine-tune this model.npz, or 'pretrained', at {FINE_TUNING_RATE} of the usual rate",
    )


def _add_architecture_flags(add: Callable[..., Any]) -> None:
    for name in ARCHITECTURE_FLAGS:
        default = getattr(Architecture, name)
        text = f"{_ARCHITECTURE_HELP.get(name, name)} (default: {str(default).lower()})"
        if isinstance(default, bool):
            add(f"--{name}", type=_boolean, metavar="{true,false}", help=text)
        else:
            add(f"--{name}", type=_COUNT, metavar="N", help=text)


def _add_folder_flags(add: Callable[..., Any]) -> None:
    add("--out", "-o", type=Path, help=f"default: {DEFAULT_OUT}, or a fresh name if that is taken")
    add(
        "--resume",
        "-r",
        # Job scripts written for the original pass an empty string for "no".
        type=lambda text: Path(text) if text else None,
        help="a snapshot, or a run's folder for its newest",
    )
    add(
        "--frequency",
        "-f",
        type=_number(int, lambda n: n > 0 or n == -1, "a whole number above 0, or -1"),
        help="epochs between snapshots that are kept (default: -1, only the last)",
    )
    add(
        "--snapshot_minutes",
        type=_number(float, lambda x: 0 <= x <= 10, "a number from 0 to 10"),
        help=f"most minutes between recovery snapshots (default: {Settings.snapshot_minutes:g})",
    )


def _add_hardware_flags(add: Callable[..., Any]) -> None:
    add("--gpu", "-g", action="store_const", const=True, help="one GPU per rank")
    add("--cpu", dest="gpu", action="store_const", const=False, help="resume a GPU run on CPUs")
    add("--ranks", type=_COUNT, help="start this many ranks on this host, without mpiexec")
    add("--threads", type=_COUNT, help="BLAS threads per rank (default: its share of the cores)")
    add("--communicator", choices=COMMUNICATORS, help="default: flat, or pure_nccl with --gpu")
    add("--float16", action="store_const", const=True, help="halve what pure_nccl sends")
    add(
        "--timeout",
        type=_number(float, lambda x: x >= 1, "a number of at least 1"),
        metavar="SECONDS",
        help=f"end the job after waiting so long for a rank (default: {Settings.timeout:g})",
    )


def _absolute(text: str) -> str:
    """The path as a resumed run will find it from any folder."""
    return text if text == "-" else os.path.abspath(os.path.expanduser(text))


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise argparse.ArgumentTypeError(f"expected true or false, not {text!r}")
    return text.lower() == "true"


def _number(kind: type, allowed: Callable[[float], bool], expected: str) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            value = kind(text)
            if allowed(value):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected {expected}, not {text!r}")

    return convert


_COUNT = _number(int, lambda n: n > 0, "a whole number above 0")
_SEED = _number(int, lambda n: 0 <= n < 2**32, "a whole number from 0 to 4294967295")
_AMOUNT = _number(float, lambda x: 0 <= x < math.inf, "a number of at least 0")
_SHARE = _number(float, lambda x: 0 <= x < 1, "a number of at least 0 and below 1")
