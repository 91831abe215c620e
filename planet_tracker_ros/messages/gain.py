"""Automatic gain control: 16-bit images to 8 bits, however little of their range they use."""

import cv2
import numpy as np

FULL_RANGE = (0.0, 65536.0)
MAX_SAMPLES_ACROSS = 64
CLIPPED_PERCENT = 0.5  # at either end
MIN_SPAN = 64.0  # counts; stretching a narrower band would show only noise
MIN_OUTLIER_GAP = 2048.0  # counts between most of a scene and, say, a flame
MAX_DRIFT = 0.01  # of the range in one image, so that appearances hold from frame to frame
MIN_USED_SHARE = 0.1  # of the range; a scene that uses less has changed too much to drift to


class AutoGain:
    """Scales one camera's images by a range that follows their values slowly."""

    def __init__(self) -> None:
        self.range: np.ndarray | None = None

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        if pixels.dtype == np.uint8:
            return pixels
        pixels = np.ascontiguousarray(pixels, np.uint16)
        self._follow(_samples(pixels))
        low, high = FULL_RANGE if self.range is None else self.range
        gain = 256 / (high - low)
        offset = -gain * (low - 0.5) - 0.5  # OpenCV rounds to the nearest
        return cv2.addWeighted(pixels, gain, pixels, 0, offset, dtype=cv2.CV_8U)

    def _follow(self, samples: np.ndarray) -> None:
        if not len(samples) or samples.min() == samples.max():
            return  # a closed shutter says nothing about the scene
        wanted = _range_for(samples)
        if self.range is not None:
            low, high = self.range
            if low <= np.median(samples) <= high and np.ptp(wanted) > MIN_USED_SHARE * (high - low):
                step = MAX_DRIFT * (high - low)
                wanted = wanted.clip(self.range - step, self.range + step)
        self.range = wanted


def _samples(pixels: np.ndarray) -> np.ndarray:
    """Without alpha, dead and saturated pixels, or the black border of a rectified image."""
    stride = min(pixels.shape[:2]) // MAX_SAMPLES_ACROSS | 1  # odd, to meet every Bayer colour
    samples = np.atleast_3d(pixels)[::stride, ::stride, :3]
    return samples[(samples > 0) & (samples < 65535)]


def _range_for(samples: np.ndarray) -> np.ndarray:
    """A sensor's bit depth if its values reach down towards black, or else their own band."""
    dark, bright = np.percentile(samples, [10, 90])
    gap = max(4 * (bright - dark), MIN_OUTLIER_GAP)
    scene = samples[(samples >= dark - gap) & (samples <= bright + gap)]
    low, high = np.percentile(scene, [CLIPPED_PERCENT, 100 - CLIPPED_PERCENT])
    if low < high / 4:
        return np.array([0, max(MIN_SPAN, 2.0 ** int(high).bit_length())])
    margin = max(0, MIN_SPAN - (high - low)) / 2
    return np.array([low - margin, high + margin])
