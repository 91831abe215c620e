"""What goes into and comes out of the network. Each field starts with a batch axis in PyTorch."""

from typing import Any, NamedTuple

import numpy as np

from planet_tracker_ros.network.architecture import CELLS, Architecture

# A tensor inside the network, a NumPy array outside it. Running an export needs no PyTorch.
Array = Any
MAPS = ("match", "appearance", "fine", "middle", "coarse")  # see Features


class Vectors(NamedTuple):
    """What the network keeps in each slot."""

    states: Array  # the decoder's last output
    queries: Array  # TAN's last output; zero after seeding
    templates: Array  # match features from when the slot was seeded
    embeddings: Array  # the identity embedding from then

    def seeded(
        self, fresh: Array, states: Array, templates: Array, embeddings: Array, library: Any
    ) -> "Vectors":
        """With new values in the `fresh` slots. `library` is numpy or torch."""
        return Vectors(
            library.where(fresh[:, None], states, self.states),
            library.where(fresh[:, None], 0.0, self.queries),
            library.where(fresh[:, None, None], templates, self.templates),
            library.where(fresh[:, None], embeddings, self.embeddings),
        )


class TrackQueries(NamedTuple):
    """A row for each slot of the query memory."""

    active: Array
    boxes: Array  # where each object is expected
    spreads: Array  # that guess's deviation, in box sizes
    states: Array  # this and the rest are the Vectors
    queries: Array
    templates: Array
    embeddings: Array


class DetectQueries(NamedTuple):
    """A row for each of the detector's proposals."""

    active: Array
    boxes: Array
    logits: Array  # calibrated: 0 is as likely right as wrong


class Decoded(NamedTuple):
    """A row for each slot, then a row for each proposal. `queries` has only the slots."""

    boxes: Array  # [Q, layers, 4]; the last layer's are the answer
    logits: Array  # a slot's visibility, or a proposal's confidence
    centres: Array  # see AnchoredLocalization
    embeddings: Array
    states: Array
    queries: Array


class Sightings(NamedTuple):
    """The decoded detect queries, as the ID decoder sees them."""

    active: Array
    labels: Array
    proposed: Array  # the detector's boxes
    refined: Array  # the decoder's
    logits: Array  # [P, 2]: the detector's and the decoder's
    embeddings: Array
    points: Array  # [P, 3], in the camera's frame
    deviations: Array  # of the range, in metres; 0 without a point


class Memories(NamedTuple):
    """A row for each identity, live or lost."""

    active: Array
    labels: Array
    embeddings: Array  # [I, M, E], from the dual-resolution memory
    ages: Array  # [I, M] in seconds; negative where there is no entry
    followed: Array  # its track query's box, or `expected` if it has no slot
    visibility: Array  # that query's score, or 0
    expected: Array  # the motion filter's box
    drifts: Array  # [I, 2]: how far that box has coasted since the object was seen
    spreads: Array
    points: Array  # [I, 3]: the expected centre, in the camera's frame
    point_drifts: Array
    deviations: Array  # of that centre, in metres; 0 without one
    history: Array  # [I, HISTORY]: see Identities.history


class Verdict(NamedTuple):
    """The ID decoder's answer for each sighting."""

    logits: Array  # [P, I + 2]: each identity, then a new object, then a false box
    boxes: Array  # [P, I, 4]: the box, if it is that identity


def blank_vectors(slots: int, sizes: Architecture) -> Vectors:
    state, template = [sizes.query_size], [CELLS, sizes.match_channels]
    shapes = state, state, template, [sizes.embedding_size]
    return Vectors(*(np.zeros((slots, *shape), np.float32) for shape in shapes))


def names_of(step: str, with_anchors: bool) -> tuple[list[str], list[str]]:
    """Of the inputs and of the outputs of one step's graph."""

    def fields(prefix: str, record: Any) -> list[str]:
        return [f"{prefix}_{name}" for name in record._fields]

    maps = list(MAPS)
    following = ["points", "optics", *maps, *fields("track", TrackQueries)]
    return {
        "encode": (["image", "points"], maps + ["anchors"] * with_anchors),
        "follow": (following, fields("decoded", Decoded)),
        "decode": (following + fields("proposal", DetectQueries), fields("decoded", Decoded)),
        "identify": (
            fields("sighting", Sightings) + fields("memory", Memories),
            fields("verdict", Verdict),
        ),
        "seed": (["match", "boxes"], ["templates"]),
    }[step]
