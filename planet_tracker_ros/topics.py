"""The names of a camera's topics."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, replace

from planet_tracker_ros.errors import TrackerError

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
VIDEO_TYPES = ("ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "foxglove_msgs/msg/CompressedVideo")
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
# What image_transport's plugins add to a topic's name, the most faithful first.
TRANSPORTS = ("zstd", "compressedDepth", "compressed", "ffmpeg", "foxglove", "h264", "h265")
STATIC = "_static"
OUR_OWN = ("/debug_image", "/obstacles", "/clearing")
CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"


@dataclass(frozen=True)
class Topics:
    """An empty name is absent, or is left to be found."""

    image: str = ""
    depth: str = ""
    cloud: str = ""
    camera_info: str = ""
    depth_info: str = ""
    proposals: str = ""
    tf: str = ""
    tf_static: str = ""

    def with_infos(self) -> "Topics":
        """Each CameraInfo that is not named is the one beside its image, and so for static TF."""
        colour, depth = self.camera_info or _info_beside(self.image), _info_beside(self.depth)
        depth = self.depth_info or (depth if depth != colour else "")
        static = self.tf_static or (self.tf and self.tf + STATIC)
        return replace(self, camera_info=colour, depth_info=depth, tf_static=static)

    @property
    def rectified(self) -> bool:
        """By image_proc's names, such as image_rect and image_rect_color."""
        return any("rect" in part.split("_") for part in self.image.split("/"))


# What the node subscribes to, before remapping.
NODE_TOPICS = Topics(
    "image", "depth", "points", "camera_info", "depth/camera_info", "proposals", "/tf", "/tf_static"
)
# Each launch argument, and its field of Topics.
TOPIC_ARGUMENTS = {"points" if role == "cloud" else role: role for role in asdict(Topics())}


def candidates(types: Mapping[str, str]) -> dict[str, list[str]]:
    """The topics that could be a camera's image, depth and cloud, by their names and types."""
    found: dict[str, list[str]] = {"image": [], "depth": [], "cloud": []}
    pictures = [name for name, kind in types.items() if kind in IMAGE_TYPES + VIDEO_TYPES]
    for name in without_copies(pictures):
        if not is_our_own(name) and types.get(name.rpartition("/")[0]) not in IMAGE_TYPES:
            found["depth" if "depth" in name.lower() else "image"].append(name)
    clouds = (name for name, kind in types.items() if kind == CLOUD_TYPE)
    return found | {"cloud": sorted(name for name in clouds if not is_our_own(name))}


def sole_candidates(found: Mapping[str, list[str]]) -> dict[str, str]:
    return {role: names[0] for role, names in found.items() if len(names) == 1}


def base_topic(topic: str) -> str:
    """The name of the raw image, of which a transport's topic is a copy."""
    parent, _, last = topic.rpartition("/")
    return parent if parent and last in TRANSPORTS else topic


def without_copies(topics: Iterable[str]) -> list[str]:
    """One topic for each camera: the raw one, or else its most faithful copy."""

    def rank(topic: str) -> int:
        return -1 if topic == base_topic(topic) else TRANSPORTS.index(topic.rpartition("/")[2])

    best = {base_topic(topic): topic for topic in sorted(topics, key=rank, reverse=True)}
    return sorted(best.values())


def is_our_own(topic: str) -> bool:
    return base_topic(topic).endswith(OUR_OWN)


def tf_for(camera: str, topics: Collection[str], option: str) -> tuple[str, str]:
    """The moving and the static TF of a camera's robot, among a bag's TF `topics`.

    Robots often have the same names for their frames, so their TF must never be merged.
    """
    moving = {topic for topic in topics if not topic.endswith(STATIC)}
    # A robot that stands still may have only static TF.
    families = moving | {topic.removesuffix(STATIC) for topic in topics}
    tf = _nearest(camera, moving) or _nearest(camera, families - {"/tf"} if moving else families)
    if not tf and len(moving or families) > 1:
        raise TrackerError(
            f"the bag has several TF topics, and none in a namespace of {camera}, "
            f"so give {option}: {', '.join(sorted(moving or families))}"
        )
    tf = tf or "".join(moving or families)
    return tf, static_tf_for(tf, camera, topics)


def static_tf_for(tf: str, camera: str, topics: Collection[str]) -> str:
    statics = [topic for topic in topics if topic.endswith(STATIC)]
    if tf + STATIC in statics:
        return tf + STATIC
    return _nearest(camera, statics)


def is_of_another_robot(topic: str, camera: str, tf: str, tf_topics: Iterable[str]) -> bool:
    """Whether it lies in a namespace with a TF of its own, which is not the camera's."""
    robots = [each for each in tf_topics if each != NODE_TOPICS.tf_static]  # robots may share that
    owner = _namespace(_nearest(topic, robots))
    return owner not in ("", _namespace(tf), _namespace(_nearest(camera, robots)))


def _nearest(camera: str, topics: Iterable[str]) -> str:
    """In the innermost namespace round the camera. There, tf comes before such as tf_old."""
    around = (
        topic for topic in sorted(sorted(topics), key=len) if camera.startswith(_namespace(topic))
    )
    return max(around, key=lambda topic: len(_namespace(topic)), default="")


def _namespace(topic: str) -> str:
    return topic[: topic.rfind("/") + 1]


def _info_beside(topic: str) -> str:
    base = base_topic(topic)
    return f"{base.rpartition('/')[0]}/camera_info" if "/" in base else ""
