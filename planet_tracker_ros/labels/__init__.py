"""Labelled sequences for training: reading them, labelling them with a model, and lifting them."""
