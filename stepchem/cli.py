"""The `stepchem` command: picks a subcommand, and turns failures into one line each."""

import argparse
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from stepchem.errors import StepchemError

COMMANDS = {
    "predict": "predict the products of mixtures",
    "evaluate": "score a model on reactions whose products are known",
    "prepare": "clean your own reactions for training",
    "download": "fetch the USPTO-MIT reactions into dataset/",
    "train": "train a model, or fine-tune one",
}


@contextmanager
def _one_interrupt() -> Iterator[None]:
    """Ignore a second Ctrl-C. It would cut the workers' shutdown short, and exit then hangs."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        raise KeyboardInterrupt

    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@_one_interrupt()
def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 1 for an error, 128 + N after signal N."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the locale cannot spell
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()  # so that a closed pipe or a full disk is met here, not at exit
    except BrokenPipeError:
        # `| head` has all it wants. Python flushes once more at exit, and must not complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return _fail("interrupted", 128 + signal.SIGINT)
    except StepchemError as error:
        return _fail(str(error))
    except OSError as error:
        cause = error.strerror or str(error)
        return _fail(f"{error.filename}: {cause}" if error.filename else cause)
    return status or 0


def _dispatch(argv: list[str]) -> int | None:
    """Import only the chosen command: RDKit, Chainer and MPI each take long to load."""
    command = _top_parser().parse_args(argv[:1]).command
    status: int | None
    if command == "train":
        status = importlib.import_module("stepchem.train_framework").main(argv[1:])
    else:
        module = importlib.import_module(f"stepchem.commands.{command}")
        parser = argparse.ArgumentParser(f"stepchem {command}", description=COMMANDS[command])
        module.add_arguments(parser)
        status = module.run(parser.parse_intermixed_args(argv[1:]))
    return status


def _top_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "stepchem",
        description="Predict what a mixture of chemicals makes, as a short series of bond edits.",
        epilog="'stepchem COMMAND --help' lists a command's flags.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _fail(message: str, status: int = 1) -> int:
    print(f"stepchem: {message}", file=sys.stderr)
    return status
