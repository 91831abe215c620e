"""Listens to a live camera as the node would, and says what to change."""

import time
from collections.abc import Iterator
from dataclasses import asdict

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from planet_tracker_ros.checkup.findings import NOTE, OK, PROBLEM, Finding
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.input_checks import InputChecks
from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.messages.transforms import OTHER_CLOCK
from planet_tracker_ros.node import subscriptions
from planet_tracker_ros.node.dds_profile import (
    profile_environment,
    profile_variable,
    shipped_profile,
)
from planet_tracker_ros.node.health import Health
from planet_tracker_ros.node.inbox import Inbox
from planet_tracker_ros.node.losses import Losses, describe_loss
from planet_tracker_ros.node.stamp_subscription import subscribe_to_stamps
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import NODE_TOPICS, Topics, candidates, sole_candidates

DISCOVERY_SECONDS = 6
LARGE_IMAGE = 500_000  # bytes: Fast DDS's default shared memory
MAX_LOST_SHARE = 0.1
ADVICE = {
    "image": "have the driver publish rgb8, or its compressed topic",
    "stamps": "have the driver stamp each image with its moment of capture",
    "camera": "calibrate the camera, and give camera_info:= if its topic is not beside the image",
    "depth": "give depth:= or points:=, or set geometry to ground, monocular or none",
    "cloud": "publish the lidar's frame in TF, and stamp its clouds by the camera's clock",
    "pose": "publish that link, or set world_frame to a frame that TF joins to the camera",
    "axes": "stamp images with the optical frame, or set camera_axes to x_forward",
    "transform": "mend the node that publishes it",
    "proposals": "give proposals:=, and have the detector copy each image's stamp",
}


def check_camera(settings: Settings, topics: Topics, seconds: float) -> Iterator[Finding]:
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = Node("planet_tracker_doctor")
        found = _discover(node)
        if not topics.image and "image" in (sole := sole_candidates(found)):
            given = {role: name for role, name in asdict(topics).items() if name}
            topics = Topics(**sole | given).with_infos()
        if topics.image:
            yield from _listen(node, settings, topics, seconds, found["image"])
        elif found["image"]:
            yield Finding(NOTE, f"cameras: {', '.join(found['image'])}", "choose one with --image")
        else:
            yield Finding(NOTE, "no camera is publishing", "start it, with the same ROS_DOMAIN_ID")
    finally:
        rclpy.try_shutdown()


def _discover(node: Node) -> dict[str, list[str]]:
    """Until a camera is seen, and a second has brought nothing new."""
    found = None
    for _ in range(DISCOVERY_SECONDS):
        time.sleep(1)
        before = found
        found = candidates({name: kinds[0] for name, kinds in node.get_topic_names_and_types()})
        if found["image"] and found == before:
            break
    return found or {}


def _listen(
    node: Node, settings: Settings, topics: Topics, seconds: float, cameras: list[str]
) -> Iterator[Finding]:
    named = {role: name for role, name in asdict(topics).items() if name}
    try:
        topics = subscriptions.resolved(node, Topics(**asdict(NODE_TOPICS) | named))
    except RuntimeError as error:
        raise TrackerError(f"one of {', '.join(named.values())} is not a topic's name") from error
    health, faults = Health(lambda _: None), dict[str, list[str]]()

    def warn(subject: str, text: str) -> None:
        faults.setdefault(subject, []).append(text)

    inbox = Inbox(Assembler(settings, topics, warn), health)
    subscriptions.subscribe_to_rig(node, inbox, topics)
    losses = Losses()
    checks = InputChecks()
    subscribe_to_stamps(node, losses, topics)
    camera = subscriptions.subscribe_to_streams(node, inbox, topics)[-1]
    until, tried, image = time.monotonic() + seconds, 0, None
    frame: Frame | None = None
    while time.monotonic() < until:
        rclpy.spin_once(node, timeout_sec=0.02)
        try:
            if taken := inbox.take(0, work=0):
                tried, image = tried + 1, taken[1].image
                health.count("lost", losses.count_before(image, taken[1].number))
                frame, causes, _ = checks(taken[0](), settings)
                for subject, cause in causes.items():
                    warn(subject, cause)
        except TrackerError as error:
            warn("image", str(error))
    if image is None:
        others = ", ".join(cameras) or "none is publishing, so check ROS_DOMAIN_ID"
        yield Finding(PROBLEM, f"no image on {topics.image}", f"the cameras: {others}")
        return
    if frame:
        size = "{}x{}".format(*frame.size)
        quality = "reliable" if camera.offer and camera.offer.reliable else "best effort"
        rate = health.snapshot().image_rate
        yield Finding(
            OK, f"{topics.image}: {size} at {rate:.1f} Hz, {quality}, in {image.header.frame_id}"
        )
        if frame.pose:
            yield Finding(OK, f"TF places the camera in {settings.world_frame}")
        if frame.depth is not None:
            share = (frame.depth > 0).mean()
            yield Finding(
                OK if share else PROBLEM, f"{topics.depth}: {share:.0%} of it is measured"
            )
    for subject, texts in faults.items():
        if (
            len(texts) > max(1, 0.2 * tried) or len(texts) == tried
        ):  # the first frames may miss things
            yield Finding(PROBLEM, texts[-1], ADVICE.get(subject, ""))
    if abs(time.time() - seconds_of(image)) > OTHER_CLOCK:
        yield Finding(NOTE, "the stamps are not in wall time", "give use_sim_time:=true")
    advice = f"for the camera's driver, export {profile_variable()}={shipped_profile()}"
    lost = health.counts["lost"]
    sent = lost + health.counts["received"]
    if lost > MAX_LOST_SHARE * sent:
        yield Finding(PROBLEM, f"{lost} of {sent} {describe_loss(topics.image)}", advice)
    elif len(image.data) > LARGE_IMAGE and profile_environment():
        yield Finding(NOTE, "Fast DDS's defaults lose or delay images this large", advice)
