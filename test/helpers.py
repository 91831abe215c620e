import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace as Namespace

import cv2
import numpy as np
import pytest

from planet_tracker_ros.bags.types import make
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.geometry.boxes import clip_to_image, to_mot
from planet_tracker_ros.messages.making import time_message, vector_message
from planet_tracker_ros.runtime.choice import open_runtime
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import Tracker

ROOT = Path(__file__).parents[1]
MODEL = ROOT / "models" / "tracker.safetensors"
# The type hashes of upstream's messages.
UPSTREAM = {
    "TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "Detection2DArray": "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968",
    "Detection3DArray": "793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018",
    "LabelInfo": "3d37df4015cdf660cc851c51897f2acd957e1ca6205ba0a99aebffb9406b0783",
}


def on_the_cpu(runtime, precision="auto"):
    """It skips for a library that has no build here, and never for an error of the runtime's."""
    if not find_spec(runtime):
        pytest.skip(f"{runtime} is not installed")
    return open_runtime(runtime, "cpu", precision)


@cache
def engine(runtime):
    return Engine(MODEL, on_the_cpu(runtime))


def tracker_for(scene, runtime="torch", **settings):
    return Tracker(Settings(**settings), engine(runtime), scene)


def track(scene, frames, alter=lambda frame: frame, **settings):
    tracker = tracker_for(scene, **settings)
    return [tracker.update(alter(scene.frame(number))) for number in range(1, frames + 1)]


def clip_on(engine):
    scene = patrol()
    tracker = Tracker(Settings(detector_period=0.25), engine, scene)
    return table([tracker.update(scene.frame(number)) for number in range(1, 25)])


def visible_ids(result):
    return [track.id for track in result.tracks if track.visible]


def table(results):
    """Frame, identity, visibility, box and position of every track."""
    rows = ((n, t) for n, result in enumerate(results) for t in result.tracks)
    return np.array([[n, t.id, t.visible, *t.box, *t.place.position] for n, t in rows])


def true_rows(scene, number):
    """Each board's index and its MOTChallenge box."""
    for index, (box, _) in scene.boxes(number).items():
        yield index, to_mot(clip_to_image(box), scene.size)


def write_detections(scene, frames, path):
    rows = [[n, -1, *box, 0.999] for n in range(1, frames + 1) for _, box in true_rows(scene, n)]
    np.savetxt(path, rows, fmt="%g", delimiter=",")
    return path


def write_images(scene, frames, folder):
    folder.mkdir(parents=True)
    for number in range(1, frames + 1):
        cv2.imwrite(str(folder / f"{number}.png"), scene.frame(number).image[..., ::-1])
    return folder


def header(time, frame="camera"):
    return make("std_msgs/Header", stamp=time_message(make, time), frame_id=frame)


def image_message(pixels, encoding, time=1.0, frame="camera", padding=0):
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=7)
    return make(
        "sensor_msgs/Image",
        header=header(time, frame),
        encoding=encoding,
        height=pixels.shape[0],
        width=pixels.shape[1],
        step=rows.shape[1],
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        data=rows,
    )


def compressed_message(data, form, time=1.0, frame="camera"):
    data = np.frombuffer(data, np.uint8)
    return make("sensor_msgs/CompressedImage", header=header(time, frame), format=form, data=data)


def transform_message(parent, child, time, move=(0, 0, 0), turn=(0, 0, 0, 1), make=make):
    turn = make("geometry_msgs/Quaternion", **dict(zip("xyzw", map(float, turn), strict=True)))
    transform = make(
        "geometry_msgs/Transform", translation=vector_message(make, move), rotation=turn
    )
    return make(
        "geometry_msgs/TransformStamped",
        header=make("std_msgs/Header", stamp=time_message(make, time), frame_id=parent),
        child_frame_id=child,
        transform=transform,
    )


def links(*transforms):
    return make("tf2_msgs/TFMessage", transforms=list(transforms))


def info_message(width, height, focal, **changes):
    k = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
    fields = {
        "k": k.ravel(),
        "p": np.pad(k, ((0, 0), (0, 1))).ravel(),
        "distortion_model": "plumb_bob",
    }
    return make("sensor_msgs/CameraInfo", width=width, height=height, **fields | changes)


def xyz(message):
    return np.array([message.x, message.y, message.z])


def mosaic(rgb, pattern):
    """What a Bayer sensor would see."""
    rows, columns = np.indices(rgb.shape[:2])
    channels = np.array(["rgb".index(colour) for colour in pattern]).reshape(2, 2)
    return rgb[rows, columns, channels[rows % 2, columns % 2]]


def example(name):
    return Namespace(**runpy.run_path(str(ROOT / "examples" / name)))
