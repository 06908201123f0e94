"""Predict what a mixture of chemicals makes, as a short series of bond edits."""
