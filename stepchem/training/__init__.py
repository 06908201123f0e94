"""The parts that `train_framework.py` puts together into a run."""
