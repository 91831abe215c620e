"""Calibration files, as ROS's camera_calibration, OpenCV and Kalibr write them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.text_files import place_of, read_text, read_yaml

# OpenCV leaves the names to each program. These match in any case, with or without underscores.
MATRIX_KEYS = ("camera_matrix", "intrinsic_matrix", "K", "mtx", "intrinsics")
SIZE_KEYS = ("resolution", "image_size", "camera_resolution")
DISTORTION_KEYS = (
    *("distortion_coefficients", "distortion_coeffs", "distortion"),
    *("dist_coeffs", "dist_coeff", "dist_coefs", "dist", "D"),
)
MODEL_KEYS = ("distortion_model", "distortion_type")
MODELS = {
    **dict.fromkeys(("radtan", "radial-tangential"), "plumb_bob"),
    **dict.fromkeys(("equi", "fisheye", "kannala_brandt"), "equidistant"),
}
COEFFICIENT = re.compile(r"(\w+\.)?(k[1-6]|p[12]|xi)", re.IGNORECASE)
LENS_WORDS = re.compile(r"dist(?!ance)|coef|radial|tangential|lens|^(d\d|kc)$", re.IGNORECASE)
COEFFICIENT_COUNTS = (4, 5, 8, 14)  # 12 is also a projection's


def read_camera(path: Path, name: str = "") -> Camera:
    """`name` picks one of several cameras, such as Kalibr's cam1."""
    return CalibrationFile(path, name).camera()


def read_calibrated_size(path: Path, name: str = "") -> tuple[float, float]:
    return CalibrationFile(path, name).size()


class CalibrationFile:
    def __init__(self, path: Path, name: str = "") -> None:
        self.path = path
        content = _read_xml(path) if path.suffix.lower() == ".xml" else read_yaml(path)
        cameras = {str(k): v for k, v in content.items() if _keys_in(v, MATRIX_KEYS)}
        if (name and name not in cameras) or (not name and len(cameras) > 1):
            names = ", ".join(cameras) or "none"
            raise TrackerError(f"{path}: --camera-name must be one of its named cameras: {names}")
        self.content = cameras[name or min(cameras)] if cameras else content

    def camera(self) -> Camera:
        size = self.size()
        matrix = self._matrix()
        model, distortion = self._lens()
        try:
            return Camera.from_calibration(size, matrix, model, distortion)
        except TrackerError as error:
            raise TrackerError(f"{self.path}: {error}") from error

    def size(self) -> tuple[Any, Any]:
        if key := self._key(*SIZE_KEYS):
            width, height = self._numbers(key, 2)
            return width, height
        sides = (self._required(f"image_{side}", side) for side in ("width", "height"))
        (width,), (height,) = (self._numbers(key, 1) for key in sides)
        return width, height

    def _matrix(self) -> np.ndarray:
        kind = str(self.content.get("camera_model", "pinhole"))
        if kind.lower() != "pinhole":
            raise self._fault("camera_model", f"must be pinhole, not {kind}")
        key = self._required(*MATRIX_KEYS)
        if key == "intrinsics" and len(_numbers_in(self.content[key]) or ()) != 9:
            fx, fy, cx, cy = self._numbers(key, 4)
            return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        return np.reshape(self._numbers(key, 9), (3, 3))

    def _lens(self) -> tuple[str, list[float]]:
        key = self._key(*DISTORTION_KEYS)
        distortion = self._numbers(key) if key else []
        for other in self._other_distortion(found=any(distortion)):
            raise self._fault(other, "may hold distortion: give it as distortion_coefficients")
        if model_key := self._key(*MODEL_KEYS):
            model = str(self.content[model_key])
            return MODELS.get(model.lower(), model), distortion
        if flag := self._key("fisheye_model", "fisheye"):
            if self._numbers(flag, 1)[0]:
                return "equidistant", distortion
        elif len(distortion) == 4 and any(distortion) and not self._is_from_ros(key):
            raise self._fault(
                key, "has four numbers: add distortion_model, as equidistant or plumb_bob"
            )
        return "rational_polynomial" if len(distortion) > 5 else "plumb_bob", distortion

    def _is_from_ros(self, key: str) -> bool:
        """OpenCV gives its matrices a type, and four coefficients only to a fisheye."""
        if any(re.search("fisheye|equi|kannala", str(v), re.I) for v in self.content.values()):
            return False
        return key == DISTORTION_KEYS[0] and not _keys_in(self.content[key], ("dt",))

    def _other_distortion(self, found: bool) -> Iterator[str]:
        """Keys that are not read, and whose names or numbers look like a lens's."""
        known = _keys_in(self.content, (*MATRIX_KEYS, *DISTORTION_KEYS))
        groups = [{key: value for key, value in self.content.items() if key not in known}]
        groups += [value for value in groups[0].values() if isinstance(value, dict)]
        for key, value in (item for group in groups for item in group.items()):
            numbers = _numbers_in(value) or []
            likely = LENS_WORDS.search(str(key)) or (
                key != "data" and len(numbers) in COEFFICIENT_COUNTS
            )
            if any(numbers) and (COEFFICIENT.fullmatch(str(key)) or (likely and not found)):
                yield key

    def _key(self, *names: str) -> str:
        keys = _keys_in(self.content, names)
        if (
            len(keys) > 1
            and len({str(_numbers_in(self.content[k]) or self.content[k]) for k in keys}) > 1
        ):
            raise TrackerError(f"{self.path}: {' and '.join(keys)} disagree, so keep one")
        return keys[0] if keys else ""

    def _required(self, *names: str) -> str:
        if key := self._key(*names):
            return key
        raise TrackerError(f"{self.path} has no {names[0]}")

    def _numbers(self, key: str, count: int | None = None) -> list[float]:
        numbers = _numbers_in(self.content[key])
        if numbers is None or count not in (None, len(numbers)):
            form = {1: "a number", None: "data of numbers"}.get(count, f"data of {count} numbers")
            raise self._fault(key, f"must have {form}")
        return numbers

    def _fault(self, key: str, text: str) -> TrackerError:
        return TrackerError(f"{place_of(self.path, key)}: {key} {text}")


def _keys_in(content: Any, names: tuple[str, ...]) -> list[str]:
    def plain(name: object) -> str:
        return str(name).replace("_", "").lower()

    keys = content if isinstance(content, dict) else ()
    return [key for key in keys if plain(key) in map(plain, names)]


def _numbers_in(value: Any) -> list[float] | None:
    """Of a number, a list, or a matrix with its `data`."""
    data = value.get("data") if isinstance(value, dict) else value
    try:
        return None if data is None else np.array(data, float).ravel().tolist()
    except (TypeError, ValueError, OverflowError):
        return None


def _read_xml(path: Path) -> dict[str, Any]:
    def value_of(element: ElementTree.Element) -> Any:
        words = (element.text or "").split()
        children = {child.tag: value_of(child) for child in element}
        return children or (words[0].strip('"') if len(words) == 1 else words)

    try:
        return {each.tag: value_of(each) for each in ElementTree.fromstring(read_text(path))}
    except ElementTree.ParseError as error:
        raise TrackerError(f"{path} is not XML: {error}") from error
