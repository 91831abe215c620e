import itertools
import struct
import zlib

import cv2
import numpy as np
import pytest
from helpers import compressed_message, header, image_message, info_message, make, mosaic

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.camera_info import camera_from_info, image_size
from planet_tracker_ros.messages.clouds import ENOUGH_POINTS, cloud_message, decode_cloud
from planet_tracker_ros.messages.depth import decode_depth
from planet_tracker_ros.messages.images import decode_image

RGB = np.full((6, 8, 3), (200, 100, 30), np.uint8)
DEEP = RGB.astype(np.uint16) * 257
METRES = np.array([[0.5, 0], [2, 8]], np.float32)
PATTERNS = ("rggb", "bggr", "gbrg", "grbg")


def encoded(pixels, suffix=".png"):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def planar(encoding, colours):
    message = image_message(np.uint8([[121] * 8] * 6 + [colours * 4] * 3), encoding)
    message.height = 6
    return message


@pytest.mark.parametrize(
    "message",
    [
        *(
            image_message(pixels, encoding, padding=3)
            for encoding, pixels in {
                "rgb8": RGB,
                "bgr8": RGB[..., ::-1],
                "rgba8": cv2.cvtColor(RGB, cv2.COLOR_RGB2RGBA),
                "bgra8": cv2.cvtColor(RGB, cv2.COLOR_RGB2BGRA),
                "rgb16": (DEEP & 0xFF00).astype(">u2"),
                "bgr16": DEEP[..., ::-1],
                "yuv422": np.tile(np.uint8([[81, 121], [177, 121]]), (6, 4, 1)),
                "yuv422_yuy2": np.tile(np.uint8([[121, 81], [121, 177]]), (6, 4, 1)),
                **{f"bayer_{order}8": mosaic(RGB, order) for order in PATTERNS},
                "bayer_grbg16": mosaic(DEEP, "grbg"),
            }.items()
        ),
        planar("nv12", [81, 177]),
        planar("nv21", [177, 81]),
        compressed_message(encoded(RGB[..., ::-1], ".jpg") + bytes(9), "jpeg"),
        compressed_message(encoded(RGB[..., ::-1]), "rgb8; png compressed bgr8"),
        compressed_message(encoded(RGB), "rgb8; png compressed rgb8"),
        compressed_message(encoded(mosaic(RGB, "rggb")), "bayer_rggb8; png compressed "),
    ],
    ids=lambda message: getattr(message, "encoding", None) or message.format,
)
def test_every_encoding_gives_the_same_picture(message):
    np.testing.assert_allclose(decode_image(message), RGB, atol=4)


@pytest.mark.parametrize(
    ("encoding", "kind", "value"), [("mono8", "u1", 90), ("mono16", ">u2", 23100)]
)
def test_grey_images_stay_grey(encoding, kind, value):
    assert (decode_image(image_message(np.full((6, 8), value, kind), encoding)) == 90).all()


def test_an_unknown_encoding_is_named():
    with pytest.raises(TrackerError, match="unknown image encoding 'hsv8'"):
        decode_image(image_message(RGB, "hsv8"))


def rvl(depth):
    numbers, last = [], 0
    runs = [list(run) for _, run in itertools.groupby(depth.ravel().tolist(), bool)]
    runs = [[]] * bool(runs[0][0]) + runs
    for holes, values in itertools.zip_longest(runs[::2], runs[1::2], fillvalue=[]):
        steps, last = np.diff([last, *values]).tolist(), [last, *values][-1]
        numbers += [len(holes), len(values), *(2 * abs(step) - (step < 0) for step in steps)]
    digits = "".join(
        "".join(f"{int(digit) + 8:x}" for digit in f"{number:o}"[:0:-1]) + f"{number:o}"[0]
        for number in numbers
    )
    words = np.frombuffer(bytes.fromhex(digits + "0" * (-len(digits) % 8)), ">u4")
    return struct.pack("<II", *depth.shape[::-1]) + words.astype("<u4").tobytes()


def test_depth_is_metres_in_every_form():
    millimetres, start = (METRES * 1000).astype(np.uint16), struct.pack("<iff", 0, 1000, -9)
    inverse = np.where(METRES > 0, 1000 / METRES.clip(min=0.1) - 9, 0).astype(np.uint16)
    for message in (
        image_message(millimetres, "16UC1", padding=1),
        image_message(millimetres.astype(">u2"), "mono16"),
        image_message(np.where(METRES > 0, METRES, np.nan).astype(np.float32), "32FC1"),
        image_message(np.where(METRES > 0, METRES, -np.inf).astype(">f8"), "64FC1"),
        compressed_message(start + encoded(millimetres), "16UC1; compressedDepth png"),
        compressed_message(start + encoded(inverse), "32FC1; compressedDepth"),
        compressed_message(start + rvl(inverse), "32FC1; compressedDepth rvl"),
        compressed_message(encoded(millimetres), "16UC1; png compressed "),
        compressed_message(encoded(METRES, ".tiff"), "32FC1; tiff compressed "),
    ):
        np.testing.assert_allclose(decode_depth(message), METRES, rtol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_rvl_gives_back_any_depth_and_refuses_a_part_of_it(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(4, 40, 2)
    depth = rng.integers(1, 2 ** rng.integers(2, 17), shape) * (rng.random(shape) < (seed + 1) / 8)
    data, form = bytes(12) + rvl(depth), "16UC1; compressedDepth rvl"
    np.testing.assert_allclose(decode_depth(compressed_message(data, form)), depth / 1000, 1e-6)
    with pytest.raises(TrackerError, match="damaged"):
        decode_depth(compressed_message(data[:-8], form))


def huge_png(side):
    start = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return encoded(RGB)[:12] + start + struct.pack(">I", zlib.crc32(start)) + encoded(RGB)[33:]


@pytest.mark.parametrize(
    ("decode", "message"),
    [
        (decode_image, make("sensor_msgs/Image", encoding="rgb8", width=7000, height=7000)),
        (decode_image, make("sensor_msgs/Image", encoding="mono8", width=20_000, height=1)),
        *(
            (decode_image, compressed_message(huge_png(side), "png"))
            for side in (7000, 11_000, 30_000)
        ),
        (decode_depth, compressed_message(bytes(12) + b"\xff" * 16, "16UC1; compressedDepth rvl")),
        (decode_cloud, make("sensor_msgs/PointCloud2", width=2001, height=2000)),
    ],
)
def test_what_is_over_a_limit_is_refused_by_its_header(decode, message):
    with pytest.raises(TrackerError, match="over the limit"):
        decode(message)


def test_a_large_cloud_is_thinned_evenly():
    points = np.random.default_rng(0).uniform(1, 2, (1_000_000, 3))
    kept = decode_cloud(cloud_message(make, points, header(1)))
    assert ENOUGH_POINTS / 2 < len(kept) <= ENOUGH_POINTS
    np.testing.assert_allclose(kept[-1], points[-5], 1e-6)


def test_a_binned_and_cropped_camera_sees_the_same_rays():
    window = make("sensor_msgs/RegionOfInterest", x_offset=100, y_offset=40, width=400, height=200)
    lens = {"d": [-0.2, 0.05, 0.001, 0, 0]}
    whole, part = (
        info_message(640, 480, 500, **lens),
        info_message(640, 480, 500, roi=window, binning_x=2, binning_y=4, **lens),
    )
    assert image_size(part) == (200, 50)
    pixel = np.array([[30.0, 20]])
    np.testing.assert_allclose(
        camera_from_info(part, False).rays(pixel / (200, 50)),
        camera_from_info(whole, False).rays((pixel * (2, 4) + (100, 40)) / (640, 480)),
    )


def test_a_rectified_image_takes_p_and_a_raw_one_k_and_d():
    info = info_message(640, 480, 500, p=info_message(640, 480, 400).p, d=[-0.2, 0, 0, 0, 0])
    raw, rectified = (camera_from_info(info, choice) for choice in (False, True))
    assert (raw.focal[0], raw.distortion[0]) == (500 / 640, -0.2)
    assert (rectified.focal[0], rectified.distortion) == (400 / 640, ())
