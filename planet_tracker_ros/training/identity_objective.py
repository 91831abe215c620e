"""The ID decoder's loss."""

import torch
from torch import Tensor, nn

from planet_tracker_ros.network.id_decoder import IdentityDecoder
from planet_tracker_ros.training.lessons import Lesson
from planet_tracker_ros.training.losses import box_error, weighted_mean

# In real footage, those who leave come back less often than in generated scenes.
NEWCOMER_WEIGHT = 3.0


class IdentityObjective(nn.Module):
    def __init__(self, decoder: IdentityDecoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, lesson: Lesson) -> dict[str, Tensor]:
        logits, boxes = self.decoder(lesson.sightings, lesson.memories)
        answers, active = lesson.answers, lesson.sightings.active
        surprise = logits.logsumexp(-1) - torch.where(answers, logits, -1e3).logsumexp(-1)
        identity = weighted_mean(surprise, active + (NEWCOMER_WEIGHT - 1) * answers[..., -2])

        same = answers[..., :-2]
        best = torch.where(same, logits[..., :-2], -1e5).argmax(-1, keepdim=True)
        fused = boxes.take_along_dim(best[..., None], 2)
        truth = torch.where(active[..., None], lesson.boxes, 0.5)
        box = weighted_mean(box_error(fused, truth), same.any(-1))

        right = answers.take_along_dim(logits.argmax(-1, keepdim=True), -1)[..., 0]
        lost = (same & (lesson.memories.visibility[:, None] == 0)).any(-1)
        return {
            "loss": identity + box,
            "identity": identity,
            "box": box,
            "lost_found": weighted_mean(right, lost),
            "new_found": weighted_mean(right, answers[..., -2]),
        }
