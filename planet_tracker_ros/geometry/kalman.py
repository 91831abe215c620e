"""Constant-velocity Kalman filters, one in each row of a fixed table."""

import numpy as np


class Filters:
    def __init__(self, count: int, fading: np.ndarray) -> None:
        """`fading` has, for each axis, the seconds in which an unobserved velocity dies away."""
        self.size, self.fading = len(fading), fading
        self.state = np.zeros((count, 2 * self.size))
        self.covariance = np.tile(np.eye(2 * self.size), (count, 1, 1))
        self.drifts = np.zeros((count, self.size))  # how far each has coasted unobserved

    def start(
        self, rows: np.ndarray, values: np.ndarray, noise: np.ndarray, speeds: np.ndarray
    ) -> None:
        """Begin at rest. `noise` is the values' covariance, and `speeds` are deviations."""
        self.values[rows], self.velocities[rows], self.drifts[rows] = values, 0, 0
        self.covariance[rows] = diagonal(np.hstack([np.zeros_like(speeds), speeds]))
        self.covariance[rows, : self.size, : self.size] = noise

    def predict(
        self, rows: np.ndarray, seconds: float, jitter: np.ndarray, agility: np.ndarray
    ) -> None:
        """`jitter` and `agility` are how far values and velocities wander in one second."""
        kept = np.exp(-seconds / self.fading)
        travel = self.fading * (1 - kept)
        transition = np.diag(np.append(np.ones(self.size), kept)) + np.diag(travel, self.size)
        self.drifts[rows] += travel * self.velocities[rows]
        self.state[rows] = self.state[rows] @ transition.T
        noise = seconds * diagonal(np.hstack([np.hypot(jitter, agility * seconds / 2), agility]))
        self.covariance[rows] = transition @ self.covariance[rows] @ transition.T + noise

    def correct(
        self, rows: np.ndarray, values: np.ndarray, noise: np.ndarray, gate: float = np.inf
    ) -> None:
        """Take in measurements. One that is over `gate` deviations off counts for less."""
        covariance, surprise = self.covariance[rows], (values - self.values[rows])[..., None]
        spread = covariance[:, : self.size, : self.size] + noise
        squared = (surprise * np.linalg.solve(spread, surprise)).sum(1, keepdims=True)
        spread = spread * np.maximum(1, squared / gate**2)
        gain = np.linalg.solve(spread, covariance[:, : self.size]).transpose(0, 2, 1)
        self.state[rows] += (gain @ surprise)[..., 0]
        covariance = covariance - gain @ covariance[:, : self.size]
        self.covariance[rows] = (covariance + covariance.transpose(0, 2, 1)) / 2
        self.drifts[rows] = 0

    @property
    def values(self) -> np.ndarray:
        return self.state[:, : self.size]

    @property
    def velocities(self) -> np.ndarray:
        return self.state[:, self.size :]

    @property
    def variances(self) -> np.ndarray:
        return np.diagonal(self.covariance, axis1=1, axis2=2)[:, : self.size]


def diagonal(deviations: np.ndarray) -> np.ndarray:
    """Deviations [N, D] to covariances [N, D, D]."""
    return deviations[:, None] ** 2 * np.eye(deviations.shape[1])
