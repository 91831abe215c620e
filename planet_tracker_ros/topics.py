"""The names of a camera's topics."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
OUR_OWN = ("/debug_image", "/obstacles")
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

    def with_infos(self) -> "Topics":
        """Each CameraInfo that is not named is the one beside its image."""
        colour, depth = self.camera_info or _info_beside(self.image), _info_beside(self.depth)
        depth = self.depth_info or (depth if depth != colour else "")
        return replace(self, camera_info=colour, depth_info=depth)

    @property
    def rectified(self) -> bool:
        """By image_proc's names, such as image_rect and image_rect_color."""
        return any("rect" in part.split("_") for part in self.image.split("/"))


# What the node subscribes to, before remapping.
NODE_TOPICS = Topics("image", "depth", "points", "camera_info", "depth/camera_info", "proposals")
# Each launch argument, and its field of Topics.
TOPIC_ARGUMENTS = {"points" if role == "cloud" else role: role for role in asdict(Topics())}


def candidates(types: Mapping[str, str]) -> dict[str, list[str]]:
    """The topics that could be a camera's image, depth and cloud, by their names and types."""
    found: dict[str, list[str]] = {"image": [], "depth": [], "cloud": []}
    for name, kind in sorted(types.items()):
        parent = name.rpartition("/")[0]
        if name.endswith(OUR_OWN) or types.get(parent) in IMAGE_TYPES:
            continue  # ours, or a compressed copy
        if kind in IMAGE_TYPES:
            found["depth" if "depth" in name.lower() else "image"].append(name)
        elif kind == CLOUD_TYPE:
            found["cloud"].append(name)
    return found


def sole_candidates(found: Mapping[str, list[str]]) -> dict[str, str]:
    return {role: names[0] for role, names in found.items() if len(names) == 1}


def _info_beside(topic: str) -> str:
    base = topic.removesuffix("/compressed").removesuffix("/compressedDepth")
    return f"{base.rpartition('/')[0]}/camera_info" if "/" in base else ""
