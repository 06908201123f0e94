# Sourced by scripts/demo, scripts/test and .ci/run. Enters the checkout and activates its .venv,
# first installing stepchem there if that was never done or the requirements have changed.
# PYTHON chooses the interpreter of a new .venv.

cd "$(dirname "${BASH_SOURCE[0]}")/.."

find_python() {
    local python
    for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    echo "stepchem needs Python 3.11 or later: install it, or name it in PYTHON." >&2
    return 1
}

# The folder counts too, because a .venv stops working when it is moved.
wanted=$({ pwd -P; cat pyproject.toml requirements.txt setup.py; } | cksum)
if [[ ! -d stepchem/_vendor || "$(cat .venv/installed 2>/dev/null)" != "$wanted" ]]; then
    echo "Installing stepchem into $PWD/.venv" >&2
    if [[ ! -x .venv/bin/pip ]]; then
        python=$(find_python)
        "$python" -m venv .venv
    fi
    .venv/bin/python -m pip install --quiet --editable '.[dev]'
    echo "$wanted" >.venv/installed
fi
export PATH="$PWD/.venv/bin:$PATH"
