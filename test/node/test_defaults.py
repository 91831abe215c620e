"""The node with no settings: the hub's detector, in the fastest runtime, beside the stream."""

import time
from itertools import count

import cv2
from live import diagnostics, make, running
from matplotlib.cbook import get_sample_data

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.inputs import messages_of
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker

RATE, CORNER, SIDE = 30, 40, 360


def test_the_defaults_follow_a_person_while_the_detector_runs_beside_the_stream():
    portrait = cv2.imread(get_sample_data("grace_hopper.jpg", asfileobj=False))
    portrait = cv2.resize(portrait, (SIDE * 5 // 6, SIDE))[..., ::-1]

    def frame(number):
        left = CORNER + 2 * abs(number % 200 - 100)
        borders = CORNER, 480 - SIDE - CORNER, left, 640 - portrait.shape[1] - left
        return left, Frame(
            cv2.copyMakeBorder(portrait, *borders, cv2.BORDER_CONSTANT), number / RATE
        )

    people, answers = [], []
    with running([], patience=600) as player:
        deadline = time.monotonic() + 120
        for number in count():
            left, sent = frame(number)
            answers.append(player.send(messages_of(make, sent)).tracks)
            people += [(left, t) for t in answers[-1] if t.class_name == "person" and t.confirmed]
            if len(people) >= 2 * RATE or time.monotonic() > deadline:
                break
        status = diagnostics(player)

    assert len(people) >= 2 * RATE and len({track.id for _, track in people}) == 1
    for left, track in people:
        assert abs(track.box.center.position.x - left - portrait.shape[1] / 2) < 25
    if status["device"] == "cpu":
        assert not answers[0], "the first image waited for the detector"
        assert 2 <= int(status["detector_runs"]) < len(answers) / 4
    assert load_tracker(Settings()).engine.runtime.facts.items() <= status.items()
