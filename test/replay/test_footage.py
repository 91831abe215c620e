from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.replay.footage import Rig
from planet_tracker_ros.replay.inputs import Reading, open_recording
from planet_tracker_ros.replay.recording import Span
from planet_tracker_ros.settings import Settings

SLOWING = np.cumsum([0] + [1] * 15 + [3] * 15)  # thirtieths of a second


def write_video(path, ticks, **options):
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream("libx264", rate=30, width=64, height=48)
        for tick in ticks:
            picture = av.VideoFrame.from_ndarray(np.full((48, 64, 3), tick, np.uint8), "rgb24")
            picture.pts = int(tick)
            picture.time_base = Fraction(1, 30)
            file.mux(stream.encode(picture))
        file.mux(stream.encode())
    return path


def opened(path, **reading):
    return open_recording(path, Settings(), Reading(**reading))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_video_whose_rate_varies_has_the_files_own_times(tmp_path, suffix):
    path = write_video(tmp_path / f"phone.{suffix}", SLOWING)
    video = opened(path)
    np.testing.assert_allclose([frame.time for frame in video], SLOWING / 30, atol=2e-3)
    assert not video.faults.counts
    part = opened(path, span=Span(0.95, 1.25))
    assert {f.number: f.time for f in part} == pytest.approx({21: 1, 22: 1.1, 23: 1.2}, abs=2e-3)
    assert part.stamps() == pytest.approx({21: 1, 22: 1.1, 23: 1.2}, abs=2e-3)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_steady_video_has_exact_times(tmp_path, suffix):
    video = opened(write_video(tmp_path / f"clip.{suffix}", range(20)))
    assert {f.number: f.time for f in video} == video.stamps() == {n + 1: n / 30 for n in range(20)}


def test_a_given_rate_wins_over_a_videos_times(tmp_path):
    video = opened(write_video(tmp_path / "clip.mp4", SLOWING), rig=Rig(rate=5))
    assert {f.number: f.time for f in video} == video.stamps() == {n + 1: n / 5 for n in range(31)}


def test_a_cut_off_video_is_still_noticed(tmp_path):
    path = write_video(tmp_path / "clip.mp4", SLOWING, movflags="faststart")
    path.write_bytes(path.read_bytes()[:-250])
    video = opened(path)
    assert f"ends after {len(list(video))} of its 31" in video.faults.causes["recording"]


@pytest.mark.parametrize(
    ("size", "focal", "stated", "fits"),
    [
        ((640, 480), (500, 500), True, True),
        ((640, 480), (500, 500), False, True),
        ((640, 480), (500, 560), True, True),
        ((480, 640), (500, 500), True, False),
        ((480, 640), (500, 500), False, False),
        ((640, 360), (500, 500), True, False),
    ],
)
def test_a_calibration_fits_a_resized_video_and_none_of_another_shape(
    tmp_path, size, focal, stated, fits
):
    matrix = np.array([[focal[0], 0, size[0] / 2], [0, focal[1], size[1] / 2], [0, 0, 1]])
    camera = Camera.from_calibration(size, matrix)
    rig = Rig(camera=camera, pose=Pose(), calibrated_size=size if stated else None)
    video = opened(write_video(tmp_path / "clip.mp4", [0]), rig=rig)
    (frame,) = video
    assert frame.camera == (camera if fits else None)
    assert ("and the image 64x48" in video.faults.causes.get("camera", "")) != fits


@pytest.mark.parametrize("suffix", ["png", "tiff", "pgm"])
def test_a_folder_of_sixteen_bit_images_is_scaled_by_their_own_values(tmp_path, suffix):
    grey = np.random.default_rng(0).integers(0, 256, (48, 64), np.uint16)
    for number in (1, 2):
        cv2.imwrite(str(tmp_path / f"{number}.{suffix}"), grey + 7700)
    np.testing.assert_allclose([f.image[..., 1] for f in opened(tmp_path)], [grey] * 2, atol=3)
