import json

import numpy as np
import pytest
import small_models
from helpers import on_the_cpu
from safetensors.torch import load_file, save_file
from scipy.special import logit

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.geometry.boxes import pairwise_iou
from planet_tracker_ros.proposals.det_file import DetectionFile
from planet_tracker_ros.proposals.hub import HubProposals
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.settings import Settings


def test_the_default_detector_reproduces_the_published_boxes(data):
    frame = next(iter(open_recording(data / "hall-rgbd", Settings())))
    detector = HubProposals(Settings(classes="Person"), on_the_cpu("openvino"))
    ours = detector.propose(frame)
    published = DetectionFile(data / "hall-rgbd" / "det" / "det.txt").propose(frame)
    assert {detector.class_names[label] for label in ours.labels} == {"person"}
    assert pairwise_iou(published.boxes[:4], ours.boxes).max(1).min() > 0.85
    with pytest.raises(TrackerError, match="no class 'persn'"):
        HubProposals(Settings(classes="persn"), detector.runtime)
    assert len(set(detector.class_names) - {"N/A"}) == 80


@pytest.fixture
def folder(tmp_path):
    small_models.save(small_models.rt_detr, tmp_path)
    return tmp_path


def detector_in(folder, **settings):
    settings = Settings(detector=str(folder), detector_midpoint=0.001, **settings)
    return HubProposals(settings, on_the_cpu("torch"))


def test_scores_that_do_not_saturate_are_measured_from_the_midpoint(folder):
    frame, detector = patrol((128, 96)).frame(1), detector_in(folder)
    best = detector.detect(frame.image, frame.size)[1].max()
    detector.configure(Settings(detector_midpoint=0.6))
    assert detector.propose(frame).logits[0] == pytest.approx(2 * (logit(best) - logit(0.6)), 1e-3)


def test_pascal_vocs_spellings_become_cocos_and_either_may_be_asked_for(folder):
    assert detector_in(folder).class_names == ["person", "motorcycle", "airplane", "couch"]
    for classes in ("motorcycle,couch", "Motorbike,sofa"):
        assert detector_in(folder, classes=classes).wanted.tolist() == [False, True, False, True]


def test_door_and_the_other_classes_that_coco_never_labelled_are_refused(folder):
    config = json.loads((folder / "config.json").read_text())

    def name_classes(names):
        (folder / "config.json").write_text(
            json.dumps(config | {"id2label": dict(enumerate(names))})
        )

    unlabelled = [
        "street sign",
        "hat",
        "shoe",
        "eye glasses",
        "plate",
        "mirror",
        "window",
        "desk",
        "door",
        "blender",
    ]
    name_classes(["N/A", "person", *unlabelled, "frisbee", "hair drier"])
    for name in unlabelled:
        with pytest.raises(TrackerError, match=f"'{name}'; it has frisbee, hair drier, person$"):
            detector_in(folder, classes=f"person,{name}")
    assert detector_in(folder, classes="Hair_Drier").wanted.nonzero()[0].tolist() == [13]
    name_classes(["person", "door", "window"])  # a model that has learnt them
    assert detector_in(folder, classes="door").wanted.tolist() == [False, True, False]


def test_nan_from_a_detector_is_an_error(folder):
    weights = load_file(folder / "model.safetensors")
    weights[min(name for name in weights if "class_embed.1" in name)].fill_(np.nan)
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(TrackerError, match="gave NaN or infinity with torch"):
        detector_in(folder).propose(patrol().frame(1))


def test_a_folder_without_weights_is_refused(folder):
    (folder / "model.safetensors").unlink()
    with pytest.raises(TrackerError, match="no model.safetensors"):
        detector_in(folder)
