"""The columns that MOTChallenge's text files start with."""

from planet_tracker_ros.text_files import Column

LARGEST = 10**7
FRAME, IDENTITY = Column("frame", 1, LARGEST, whole=True), Column("id", 0, LARGEST, whole=True)
# CVAT gives -1 to a box that is on no track, and so do some trackers.
IDENTITY_OR_NONE = Column("id", -1, LARGEST, whole=True)
BOX = (Column("left"), Column("top"), Column("width"), Column("height"))
