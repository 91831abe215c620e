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


def class_key(name: str) -> str:
    """Equal for two names of one class."""
    return COCO_SPELLINGS.get(name.lower(), name.lower())
