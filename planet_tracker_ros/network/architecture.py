"""The sizes that a checkpoint fixes."""

from dataclasses import dataclass

# An object's box is read as GRID x GRID cells.
GRID = 7
CELLS = GRID * GRID
# How many numbers sum up an identity's past.
HISTORY = 6
# Detect queries beyond one for each slot.
SPARE_QUERIES = 16


@dataclass(frozen=True)
class Architecture:
    width: int = 16  # FENet's first stage; the others are multiples of it
    feature_channels: int = 64
    match_channels: int = 24
    appearance_channels: int = 48
    query_size: int = 128
    embedding_size: int = 64
    heads: int = 4
    pair_size: int = 32  # the ID decoder's state for one sighting and one identity
    reaches: tuple[int, ...] = (5, 2)  # for each decoder layer, how many cells it searches
    image_area: int = 512 * 384  # pixels that an image is resized to
    lifting: bool = True  # these two are switched off only to measure their worth
    anchored: bool = True
    classes: tuple[str, ...] = ()  # that it finds by itself; with none it needs a detector
