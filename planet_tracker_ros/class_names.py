"""Class names as COCO spells them, so that a preset serves every detector."""

# The label maps of RT-DETR, D-FINE and Darknet have these from Pascal VOC.
COCO_SPELLINGS = {
    "aeroplane": "airplane",
    "diningtable": "dining table",
    "motorbike": "motorcycle",
    "pottedplant": "potted plant",
    "sofa": "couch",
    "tvmonitor": "tv",
}
# COCO numbered these and never labelled them, so a detector that lists them never finds one.
COCO_UNLABELLED = {
    *("street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window", "desk", "door"),
    *("blender", "hair brush"),
}
MAX_COCO_NAMES = 92  # its 91 numbers and a background
UNUSED = "N/A"


def class_key(name: str) -> str:
    """Equal for two names of one class."""
    plain = " ".join(name.lower().replace("_", " ").replace("-", " ").split())
    return COCO_SPELLINGS.get(plain, plain)


def learnt_classes(names: list[str]) -> list[str]:
    """A detector's list in COCO's spelling, with UNUSED for each class that it cannot find."""
    keys = [class_key(name) for name in names]
    from_coco = len(keys) <= MAX_COCO_NAMES and {"frisbee", "hair drier", "eye glasses"} <= {*keys}
    return [
        UNUSED if from_coco and key in COCO_UNLABELLED else COCO_SPELLINGS.get(name, name)
        for name, key in zip(names, keys, strict=True)
    ]
