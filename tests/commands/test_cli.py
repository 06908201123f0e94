import errno
import signal
import subprocess
import sys
import types
from pathlib import Path

import pytest

from stepchem import cli
from stepchem.errors import StepchemError

ROOT = Path(__file__).parents[2]


def train_with(monkeypatch, main):
    monkeypatch.setitem(sys.modules, "stepchem.train_framework", types.SimpleNamespace(main=main))


def test_train_gets_its_arguments_untouched(monkeypatch):
    received = []
    train_with(monkeypatch, received.append)
    assert cli.main(["train", "--help", "-b", "8"]) == 0
    assert received == [["--help", "-b", "8"]]


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (StepchemError("no data"), 1, "no data"),
        (OSError(errno.ENOSPC, "No space left", "out/log"), 1, "out/log: No space left"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_failure_is_one_line_and_a_status(monkeypatch, capsys, error, status, message):
    def fail(argv):
        raise error

    train_with(monkeypatch, fail)
    assert cli.main(["train"]) == status
    assert capsys.readouterr().err == f"stepchem: {message}\n"


def test_a_second_ctrl_c_lets_the_clean_up_finish(monkeypatch):
    finished = []

    def interrupted_twice(argv):
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            signal.raise_signal(signal.SIGINT)
            finished.append(True)

    train_with(monkeypatch, interrupted_twice)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    assert (cli.main(["train"]), finished) == (130, [True])
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_help_lists_the_commands_without_loading_any():
    command = [sys.executable, "-X", "importtime", "-m", "stepchem", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT)
    assert all(name in result.stdout for name in cli.COMMANDS)
    assert not any(heavy in result.stderr for heavy in ("rdkit", "numpy", "chainer"))


def test_a_closed_pipe_ends_quietly():
    script = (
        "import sys, types; from stepchem import cli;"
        "flood = lambda argv: print('x' * 10**7);"
        "sys.modules['stepchem.train_framework'] = types.SimpleNamespace(main=flood);"
        "sys.exit(cli.main(['train']))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
