import gzip
import itertools
import struct
import zlib

import cv2
import numpy as np
import pytest
import zstandard
from helpers import compressed_message, header, image_message, info_message, make, mosaic
from recordings import zstd_copy

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.camera_info import camera_from_info, image_size
from planet_tracker_ros.messages.clouds import ENOUGH_POINTS, cloud_message, decode_cloud
from planet_tracker_ros.messages.depth import decode_depth
from planet_tracker_ros.messages.images import ImageDecoder, decode_image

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
        zstd_copy(make, image_message(RGB[..., ::-1], "bgr8", padding=3), gzip.compress),
        zstd_copy(make, planar("nv12", [81, 177]), zstandard.compress),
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


@pytest.mark.parametrize(("padding", "step"), [(0, 8), (2, 10), (0, 24)])
def test_nv24_has_a_colour_for_every_pixel(padding, step):
    yuv = np.full((6, 8, 3), (121, 81, 177), np.uint8)
    yuv[4, 5] = 41, 240, 110
    planes = (
        np.pad(yuv[..., 0], ((0, 0), (0, padding))),
        np.pad(yuv[..., 1:], ((0, 0), (0, padding), (0, 0))),
    )
    data = np.concatenate([plane.ravel() for plane in planes])
    message = make("sensor_msgs/Image", encoding="nv24", width=8, height=6, step=step, data=data)
    expected = RGB.copy()
    expected[4, 5] = 0, 0, 255
    np.testing.assert_allclose(decode_image(message), expected, atol=4)


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
@pytest.mark.parametrize("kept", [0, 9, 21, 30])
def test_a_cut_off_zstd_image_is_refused(compress, kept):
    message = zstd_copy(make, image_message(RGB, "rgb8"), compress)
    message.data = message.data[:kept]
    with pytest.raises(TrackerError, match="encoding ''|does not fit|is damaged"):
        decode_image(message)


GREY = np.random.default_rng(0).integers(0, 256, (96, 128)).astype(np.uint16)
COLOUR = cv2.resize(np.uint16([[[5, 60, 250], [250, 90, 5]], [[9, 9, 9], [90, 250, 9]]]), (128, 96))


@pytest.mark.parametrize(
    ("gain", "offset"), [(4, 0), (16, 0), (64, 0), (257, 0), (1, 7700), (7, 29000)]
)
def test_sixteen_bit_images_are_scaled_by_their_own_values(gain, offset):
    grey, colour = GREY * gain + offset, COLOUR * gain + offset
    for message in (
        image_message(grey, "mono16"),
        image_message(grey.astype(">u2"), "16UC1", padding=3),
        compressed_message(encoded(grey), "mono16; png compressed "),
        compressed_message(encoded(grey, ".tiff"), "tiff"),
    ):
        np.testing.assert_allclose(decode_image(message)[..., 0], GREY, atol=3)
    for message in (
        image_message(colour, "rgb16"),
        image_message(np.dstack([colour, np.full_like(grey, 65535)]), "rgba16"),
        image_message(mosaic(colour, "gbrg"), "bayer_gbrg16"),
        compressed_message(encoded(colour), "rgb16; png compressed rgb16"),
        compressed_message(encoded(mosaic(colour, "rggb")), "bayer_rggb16; png compressed "),
    ):
        np.testing.assert_allclose(decode_image(message), COLOUR, atol=10)


def test_dead_pixels_a_black_border_and_a_flame_do_not_flatten_a_thermal_image():
    pixels = GREY + 7700
    pixels[:20], pixels[20, :3], pixels[21:26] = 0, 65535, 15000
    image = decode_image(image_message(pixels, "mono16"))[..., 0]
    np.testing.assert_allclose(image[26:], GREY[26:], atol=3)
    assert (image[:20] == 0).all() and (image[21:26] == 255).all()


def test_the_range_holds_steady_as_a_warm_object_enters_and_follows_a_new_scene():
    decoder = ImageDecoder()

    def decode(pixels):
        return decoder(image_message(pixels, "mono16"))[..., 0].astype(int)

    warm = GREY + 7700
    warm[:30] = 8200
    images = [decode(GREY + 7700)]
    decode(np.full_like(GREY, 8000))  # the shutter closes
    images += [decode(warm) for _ in range(90)]
    assert np.abs(np.diff(images, axis=0))[:, 30:].max() <= 4
    np.testing.assert_allclose(images[-1][30:], GREY[30:] * 256 / 500, atol=3)
    np.testing.assert_allclose(decode(GREY + 21000), GREY, atol=3)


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


@pytest.mark.parametrize("row_step", [0, 5, 12, 60, 240])
def test_an_organised_clouds_rows_are_packed_whatever_its_row_step(row_step):
    points = np.arange(1.0, 61).reshape(20, 3)
    cloud = cloud_message(make, points, header(1))
    cloud.height, cloud.width, cloud.row_step = 4, 5, row_step
    np.testing.assert_array_equal(decode_cloud(cloud), points)


def test_a_cloud_with_padded_rows_needs_its_steps():
    points = np.arange(1.0, 61).reshape(4, 5, 3)
    cloud = cloud_message(make, points.reshape(20, 3), header(1))
    cloud.height, cloud.width, cloud.row_step = 4, 4, 60
    np.testing.assert_array_equal(decode_cloud(cloud), points[:, :4].reshape(16, 3))
    for steps in ((0, 12), (60, 0)):
        cloud.row_step, cloud.point_step = steps
        with pytest.raises(TrackerError, match=f"row_step {cloud.row_step} does not fit"):
            decode_cloud(cloud)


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
