"""What the decoder reads of one frame."""

from typing import NamedTuple

from torch import Tensor


class Features(NamedTuple):
    match: Tensor  # a stacked pyramid from stride 4
    appearance: Tensor  # a stacked pyramid from stride 8
    fine: Tensor  # FENet's lifted levels, at strides 8, 16 and 32
    middle: Tensor
    coarse: Tensor
    geometry: Tensor  # the described point map, at stride 4

    @property
    def levels(self) -> list[Tensor]:
        return [self.fine, self.middle, self.coarse]
