"""The node without ROS: its inbox, tracker and outputs, fed and heard by a test."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from helpers import engine, make

from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.messages.inputs import messages_of
from planet_tracker_ros.node.diagnostics import diagnostic_message
from planet_tracker_ros.node.health import Health
from planet_tracker_ros.node.inbox import Inbox
from planet_tracker_ros.node.pipeline import Pipeline
from planet_tracker_ros.proposals.given import GivenProposals
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import NODE_TOPICS
from planet_tracker_ros.tracker import Tracker


def seen(scene, number, make=make, **changes):
    """A scene's frame as messages, with a perfect detector's."""
    frame = replace(scene.frame(number), **{"detections": scene.detections(number)} | changes)
    return messages_of(make, frame)


class Robot:
    def __init__(self, overlapped=False, source=None, **settings):
        settings = Settings(**{"detector": "topic", "max_tracks": 8} | settings)
        self.make, self.clock, self.heard = make, 0.0, defaultdict(list)
        self.health = Health(lambda _: None)
        self.health.state(state="tracking")
        assembler = Assembler(settings, NODE_TOPICS, self.health.warn)
        self.inbox = Inbox(assembler, self.health)
        self.pipeline = Pipeline(
            Tracker(settings, engine("torch"), source or GivenProposals()),
            self.inbox,
            self,
            overlapped,
        )
        self.pipeline.activate()
        self.handlers = {
            "/tf": assembler.add_transforms,
            "/tf_static": partial(assembler.add_transforms, static=True),
            "camera_info": self._add_camera_info,
            "depth/camera_info": assembler.add_depth_info,
            "depth": assembler.depths.add,
            "points": assembler.clouds.add,
            "proposals": assembler.proposals.add,
            "image": self.inbox.add_image,
        }

    def _add_camera_info(self, message):
        self.inbox.assembler.add_camera_info(message)
        self.pipeline.losses.add_camera_info(message)

    def publish(self, builders):
        for topic, build in builders.items():
            if (message := build()) is not None:
                self.heard[topic].append(message)

    def now(self):
        return self.clock

    def receive(self, messages):
        for topic, message in messages.items():
            if message is not None:
                self.inbox.guarded(self.handlers[topic])(message)

    def send(self, messages):
        """Return the tracks, or None if the image was dropped."""
        count = len(self.heard["~/tracks"])
        self.receive(messages)
        self.pipeline.run_once(timeout=5)
        assert "failure" not in self.faults, self.faults["failure"]
        return self.last("~/tracks").tracks if len(self.heard["~/tracks"]) > count else None

    def play(self, scene, numbers, alter=lambda messages: messages):
        return [self.send(alter(seen(scene, number))) for number in numbers]

    def is_ready(self, messages):
        return self.inbox.assembler.is_ready(messages["image"])

    def last(self, topic):
        return self.heard[topic][-1]

    @property
    def faults(self):
        return self.health.snapshot().faults

    def diagnostics(self):
        array = diagnostic_message(make, self.health.snapshot(), "/planet_tracker", None)
        return {status.name.split()[-1]: status for status in array.status}

    def value(self, key):
        pairs = (pair for status in self.diagnostics().values() for pair in status.values)
        return next(pair.value for pair in pairs if pair.key == key)
