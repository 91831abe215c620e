import struct

import cv2
import numpy as np
import pytest
from helpers import Message, image_message, info_message

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.camera_info import camera_from_info
from planet_tracker_ros.messages.depth import decode_depth
from planet_tracker_ros.messages.images import decode_image

RGB = np.full((6, 8, 3), (200, 100, 30), np.uint8)
METRES = np.array([[0.5, 0], [2, 8]], np.float32)


def mosaic(pattern):
    return np.tile(np.array([RGB[0, 0, "rgb".index(c)] for c in pattern]).reshape(2, 2), (3, 4))


@pytest.mark.parametrize(
    ("encoding", "pixels"),
    [
        ("rgb8", RGB),
        ("bgr8", RGB[..., ::-1]),
        ("bgra8", cv2.cvtColor(RGB, cv2.COLOR_RGB2BGRA)),
        ("yuv422", np.tile(np.uint8([[81, 121], [177, 121]]), (6, 4, 1))),
        ("yuv422_yuy2", np.tile(np.uint8([[121, 81], [121, 177]]), (6, 4, 1))),
        *((f"bayer_{order}8", mosaic(order)) for order in ("rggb", "bggr", "gbrg", "grbg")),
    ],
)
def test_every_encoding_gives_the_same_picture(encoding, pixels):
    np.testing.assert_allclose(
        decode_image(image_message(pixels, encoding, padding=3)), RGB, atol=4
    )


def test_depth_is_metres_in_every_form():
    millimetres = (METRES * 1000).astype(np.uint16)
    inverse = np.where(METRES > 0, 1000 / METRES.clip(min=0.1) - 9, 0).astype(np.uint16)

    def packed(values, form):
        return Message(
            format=form,
            data=struct.pack("<iff", 0, 1000, -9) + cv2.imencode(".png", values)[1].tobytes(),
        )

    for message in (
        image_message(millimetres, "16UC1", padding=1),
        image_message(millimetres.astype(">u2"), "mono16"),
        image_message(np.where(METRES > 0, METRES, np.nan).astype(np.float32), "32FC1"),
        packed(millimetres, "16UC1; compressedDepth png"),
        packed(inverse, "32FC1; compressedDepth"),
    ):
        np.testing.assert_allclose(decode_depth(message), METRES, rtol=1e-6)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (image_message(RGB, "hsv8"), "hsv8"),
        (image_message(RGB[..., :2], "rgb8"), "does not fit"),
        (Message(format="jpeg", data=b"\xff\xd8broken"), "damaged"),
        (Message(format="jpeg", data=b""), "damaged"),
    ],
)
def test_a_bad_image_names_its_fault(message, cause):
    with pytest.raises(TrackerError, match=cause):
        decode_image(message)


def test_p_stands_in_for_a_zero_k_and_nothing_for_both():
    expected = camera_from_info(info_message(640, 480, 500), rectified=False)
    assert camera_from_info(info_message(640, 480, 500, k=np.zeros(9)), False) == expected
    with pytest.raises(TrackerError, match="not calibrated"):
        camera_from_info(info_message(640, 480, 0), rectified=False)
