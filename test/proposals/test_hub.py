import numpy as np
import pytest
import torch
import transformers

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.geometry.boxes import pairwise_iou
from planet_tracker_ros.proposals.det_file import DetectionFile
from planet_tracker_ros.proposals.hub import HubProposals
from planet_tracker_ros.replay.footage import Rig, Video
from planet_tracker_ros.replay.recording import Span
from planet_tracker_ros.runtime.choice import open_runtime
from planet_tracker_ros.settings import Settings


def test_the_default_detector_reproduces_the_published_boxes(data):
    frame = next(iter(Video(data / "MOT16-11" / "video.mp4", Rig(), Span())))
    detector = HubProposals(Settings(classes="Person"), open_runtime("openvino", "cpu"))
    ours = detector.propose(frame)
    published = DetectionFile(data / "MOT16-11" / "det" / "det.txt").propose(frame)
    assert {detector.class_names[label] for label in ours.labels} == {"person"}
    assert pairwise_iou(published.boxes[:4], ours.boxes).max(1).min() > 0.85
    with pytest.raises(TrackerError, match="no class 'persn'"):
        HubProposals(Settings(classes="persn"), detector.runtime)


def test_a_small_random_rt_detr_agrees_with_its_own_pipeline(tmp_path):
    torch.manual_seed(0)
    backbone = transformers.RTDetrResNetConfig(
        embedding_size=8, hidden_sizes=[8, 8, 16, 16], depths=[1] * 4, out_indices=[2, 3, 4]
    )
    config = transformers.RTDetrConfig(
        backbone_config=backbone,
        encoder_in_channels=[8, 16, 16],
        decoder_layers=1,
        num_queries=5,
        id2label={0: "cone", 1: "pallet"},
    )
    model = transformers.RTDetrForObjectDetection(config).eval()
    processor = transformers.RTDetrImageProcessor(size={"height": 96, "width": 128})
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    frame = patrol((128, 96)).frame(1)
    with torch.no_grad():
        scores = model(**processor(frame.image, return_tensors="pt")).logits.sigmoid()

    settings = Settings(detector=str(tmp_path), detector_midpoint=0.3)
    ours = HubProposals(settings, open_runtime("torch", "cpu")).propose(frame)
    assert ours.logits[0] / 2 == pytest.approx(
        scores.max().logit().item() - np.log(0.3 / 0.7), abs=1e-3
    )
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(TrackerError, match="no model.safetensors"):
        HubProposals(settings, open_runtime("torch", "cpu"))
