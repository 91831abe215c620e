"""Whenever the node may be missing objects, its diagnostics say why."""

from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest
from helpers import make, write_detections
from robot import Robot, seen

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene
from planet_tracker_ros.messages.inputs import messages_of
from planet_tracker_ros.node import health
from planet_tracker_ros.node.diagnostics import OK, WARN
from planet_tracker_ros.node.numbering import Numbering
from planet_tracker_ros.proposals import beside
from planet_tracker_ros.proposals.beside import Beside
from planet_tracker_ros.proposals.det_file import DetectionFile
from planet_tracker_ros.proposals.given import GivenProposals
from planet_tracker_ros.proposals.guarded import Guarded
from planet_tracker_ros.proposals.remembered import Remembered
from planet_tracker_ros.settings import Settings

SIZE = (320, 240)
STILL = ToyScene([Board(5, 1)], size=SIZE)


def small_robot(**settings):
    return Robot(tracker_megapixels=0.08, **settings)


def ids(tracks):
    return [track.id for track in tracks if track.state == 0]


def test_classes_that_never_come_are_warned_of_and_those_that_do_are_named():
    robot = small_robot(classes="person")
    assert robot.play(ToyScene([Board(5, 1, name="0")], size=SIZE), [1]) == [[]]
    status = robot.diagnostics()["tracker"]
    assert status.level == WARN
    assert status.message == "no proposal has had the class person: classes leaves out '0'"


@pytest.mark.parametrize(
    ("classes", "coming", "kept", "missing"),
    [
        ("person", ["pedestrian", "car"], 0, "person"),
        ("person,car", ["person", "2"], 1, "car"),
        ("person,forklift", ["person", "fork_lifts"], 1, "forklift"),
        ("person,dog", ["person", "chair"], 1, ""),
        ("traffic light,couch", ["Traffic_Light", "sofa"], 2, ""),
        ("0,2", ["0", "1"], 1, ""),
        ("person", [], 0, ""),
        ("", ["0"], 1, ""),
    ],
)
def test_a_class_is_missed_only_if_another_name_could_mean_it(classes, coming, kept, missing):
    scene = ToyScene([Board(5, y, name=name) for y, name in enumerate(coming)], size=(32, 24))
    source = GivenProposals()
    source.configure(Settings(classes=classes))
    found = source.propose(replace(scene.frame(1), detections=scene.detections(1)))
    assert len(found.boxes) == kept
    assert source.fault.partition("the class ")[2].partition(":")[0] == missing
    for wrapper in (Guarded(source), Remembered(source), Beside(source, lambda: 0)):
        assert wrapper.fault == source.fault
    source.configure(Settings())
    assert not source.fault


def test_proposals_in_fractions_of_the_image_are_tracked():
    messages = seen(STILL, 1)
    box = messages["proposals"].detections[0].bbox
    centre = box.center.position
    centre.x, centre.y, box.size_x, box.size_y = truth = STILL.boxes(1)[0][0]
    (track,) = small_robot().send(messages)
    assert track.box.center.position.x == pytest.approx(SIZE[0] * truth[0], abs=4)


def test_images_lost_in_transport_are_counted_and_named_apart_from_dropped_ones():
    robot = small_robot()
    for number in range(1, 31):
        messages = seen(STILL, number)
        if number in (1, 6, 15, 30):
            robot.pipeline.intake.works.extend([1.0] * 5)  # so that only the newest is tracked
            robot.send(messages)
        elif number not in (8, 9, 20):  # for these, the camera_info is lost too
            robot.receive(messages if number in (4, 13, 14) else messages | {"image": None})
    assert [robot.value(key) for key in ("received", "dropped", "lost")] == ["7", "3", "23"]
    status = robot.diagnostics()["camera"]
    assert (status.level, "on image are lost in transport" in status.message) == (WARN, True)
    robot.play(STILL, [60])
    assert robot.value("lost") == "23", "a camera that pauses loses nothing"


def test_a_camera_info_with_stamps_of_its_own_shows_no_loss():
    robot = small_robot()
    for number in range(1, 12):
        messages = seen(STILL, number)
        if number % 5 == 1:
            robot.send(messages | {"camera_info": None})
        else:
            robot.receive({"camera_info": messages["camera_info"]})
    assert (robot.value("received"), robot.value("lost")) == ("3", "0")


def test_when_every_image_is_lost_the_silence_says_that_the_camera_runs():
    robot = small_robot(camera_timeout=0.1)
    robot.pipeline.idle_since -= 1
    robot.pipeline.run_once(0)
    assert robot.faults["silence"] == "no image on image"
    robot.receive({"camera_info": seen(STILL, 1)["camera_info"]})
    robot.pipeline.run_once(0)
    assert robot.faults["silence"].endswith("although its camera_info keeps arriving")


def test_a_target_that_is_away_is_warned_of_until_it_is_back():
    scene = ToyScene([Board(5, 1)], size=SIZE, rate=2)
    empty = ToyScene([], size=SIZE, rate=2)
    robot = small_robot()
    robot.play(scene, [1, 2])
    robot.pipeline.select(1, "")
    robot.play(empty, [3])
    assert robot.diagnostics()["tracker"].level == OK
    robot.play(empty, [5])
    assert robot.faults["target"] == "the target is lost: track 1 is not seen"
    assert ids(robot.play(scene, [6])[0]) == [1]
    assert robot.diagnostics()["tracker"].level == OK
    robot.play(empty, [7, 9, 24])
    assert ids(robot.play(scene, [25])[0]) == [2], "8.5 s is past the memory's horizon"
    assert (robot.diagnostics()["tracker"].level, robot.value("target")) == (WARN, "1")
    robot.pipeline.select(2, "")
    assert robot.diagnostics()["tracker"].level == OK


def test_a_target_without_a_position_or_a_camera_is_lost_too():
    scene = ToyScene([Board(5, 1)], size=SIZE, rate=2)
    robot = small_robot()
    robot.play(scene, [1, 2], lambda messages: messages | {"/tf": None})
    robot.pipeline.select(1, "")
    for number in (3, 4, 5):
        robot.send(seen(scene, number, pose=None, depth=np.zeros((24, 32))))
    assert robot.faults["target"].endswith("track 1 has no position")
    robot.play(scene, [6])
    robot.clock += 3
    robot.pipeline.run_once(0)
    assert robot.faults["target"].endswith("track 1 is not seen")


class Failing(ToyScene):
    def __init__(self, error):
        super().__init__([Board(5, 1), Board(5, -1, present=(1, 9))], size=SIZE, rate=5)
        self.error = error
        self.asked = []

    def propose(self, frame):
        self.asked.append(frame.number)
        if 3 <= frame.number <= 11:
            raise self.error
        return super().propose(frame)


@pytest.mark.parametrize(
    ("error", "is_beside", "named"),
    [
        (RuntimeError("out of memory\ntrace"), False, "RuntimeError: out of memory"),
        (TrackerError("it gave NaN"), True, "found: it gave NaN"),
    ],
)
def test_a_detector_that_raises_is_named_and_rested_and_the_tracks_stay(error, is_beside, named):
    scene = Failing(error)
    source = Beside(scene, lambda: 0) if is_beside else scene
    robot = small_robot(source=source, overlapped=is_beside, detector="failing")
    played = []
    for number in range(1, 23):
        played += robot.play(scene, [number])
        if is_beside and source.running:
            source.running.exception()
        if number == 10:
            assert robot.diagnostics()["tracker"].message.endswith(named)
    assert all(1 in ids(tracks) for tracks in played[2:])
    assert len([number for number in scene.asked if 3 <= number <= 11]) <= 3
    assert ids(played[-1]) == [1, 2]
    assert (robot.value("rejected"), robot.pipeline.tracker.detector.fault) == ("0", "")


def test_a_detector_that_never_answers_is_named(monkeypatch):
    source = Beside(STILL, lambda: 0)
    source.running = Future()
    monkeypatch.setattr(beside, "MAX_RUN", -1)
    assert "has not answered" in source.fault
    source.running.set_result(None)
    assert not source.fault


@pytest.mark.parametrize("lost", [{2}, {4, 5, 6}])
def test_a_lost_image_shifts_no_box_of_a_live_det_txt(lost, tmp_path):
    scene = ToyScene([Board(5, 2, (0, -2.5))], size=SIZE, rate=10)
    path = write_detections(scene, 12, tmp_path / "det.txt")
    robot = small_robot(source=DetectionFile(path), detector=str(path))
    for number in sorted(set(range(1, 11)) - lost):
        tracks = robot.send(messages_of(make, scene.frame(number)))
    (track,) = tracks
    assert track.box.center.position.x == pytest.approx(SIZE[0] * scene.boxes(10)[0][0][0], abs=4)
    assert "images are missing before frame" in robot.faults["proposals"]


@pytest.mark.parametrize("seed", range(10))
def test_numbers_follow_the_stamps_through_jitter_loss_drops_and_a_loop(seed):
    rng = np.random.default_rng(seed)
    period = 1 / rng.uniform(5, 60)
    numbering = Numbering()
    for _ in range(2):
        arrived = [n for n in range(1, 2000) if n < 4 or rng.random() > 0.1]
        for count, number in enumerate(arrived, 1):
            if count < 4 or rng.random() > 0.1:
                time = 1.7e9 + period * (number + rng.uniform(-0.05, 0.05))
                assert numbering.number_of(time, count) == number


def test_numbers_are_right_when_most_images_are_lost_and_their_camera_info_is_not():
    numbering = Numbering()
    arrivals = [(1, 0), (5, 3), (9, 3), (14, 4), (18, 3)]
    for count, (number, lost) in enumerate(arrivals, 1):
        assert numbering.number_of(number / 30, count, lost) == number


def test_a_fault_of_any_subject_reaches_the_diagnostics():
    robot = small_robot()
    robot.health.warn("gremlins", "something new is wrong")
    shown = [status.message for status in robot.diagnostics().values() if status.level == WARN]
    assert shown == ["something new is wrong"]


def test_a_fault_shows_until_a_later_frame_is_free_of_it(monkeypatch):
    monkeypatch.setattr(health, "WINDOW", 0)  # as for a camera that is slower than the window
    robot = small_robot()
    robot.health.warn("delay", "no frame has been tracked since")
    assert list(robot.faults) == ["delay"]
    robot.play(STILL, [1, 2], lambda messages: messages | {"depth": None})
    assert list(robot.faults) == ["depth"]
    robot.play(STILL, [3])
    assert not robot.faults
