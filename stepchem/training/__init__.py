"""The parts of a training run, which train_framework.py puts together."""

# This makes `import chainer` work in every module here.
import stepchem.models  # noqa: F401
