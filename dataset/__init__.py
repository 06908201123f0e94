"""Files to reactions, edits, features and batches, and edits back to products. No Chainer."""
