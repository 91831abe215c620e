"""Turns the ID decoder's probabilities into one-to-one decisions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit, softmax

from planet_tracker_ros.network.records import Sightings, Verdict
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.candidates import Candidates

NEW = -1
EDGE = 0.01  # in image widths


class Claim(NamedTuple):
    """A sighting that asks for a slot."""

    sighting: int
    identity: int  # a row of the table, or NEW
    box: np.ndarray
    score: float


def claims_of(
    sightings: Sightings,
    verdict: Verdict,
    settings: Settings,
    unlike: Callable[[int, int], bool],
    candidates: Candidates,
) -> list[Claim]:
    """The most confident first. `unlike(sighting, identity)` rules a match out."""
    rows = np.flatnonzero(sightings.active)
    chances = softmax(verdict.logits[rows].astype(float), axis=1)
    same, new, real = chances[:, :-2], chances[:, -2], 1 - chances[:, -1]
    # Only the detector knows its classes, so a new object has to convince it too.
    entry = real * expit(sightings.logits[rows, 0])
    allowed = same > np.maximum(new, settings.identity_threshold)[:, None]
    undecided = np.zeros(len(rows), bool)
    for row, identity in np.argwhere(allowed):
        if unlike(rows[row], identity):
            allowed[row, identity] = False
            # What is just coming into view may look right once it is whole.
            x, _, width, _ = sightings.proposed[rows[row]]
            undecided[row] = abs(x - 0.5) + width / 2 > 0.5 - EDGE
    pairs = zip(*linear_sum_assignment(np.where(allowed, same, 0), maximize=True), strict=True)
    matches = {row: identity for row, identity in pairs if allowed[row, identity]}
    enters = entry > settings.entry_threshold
    modest = np.setdiff1d(np.flatnonzero(~enters), list(matches))
    boxes, labels = sightings.proposed[rows[modest]], sightings.labels[rows[modest]]
    enters[modest] = candidates.update(boxes, labels, entry[modest], settings.entry_threshold)
    claims = []
    for row in np.argsort(-entry, kind="stable"):
        sighting = rows[row]
        if row in matches:
            box = verdict.boxes[sighting, matches[row]]
            claims.append(Claim(sighting, matches[row], box, real[row]))
        elif enters[row] and not undecided[row]:
            claims.append(Claim(sighting, NEW, sightings.refined[sighting], entry[row]))
    return claims
