import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from helpers import write_images
from recordings import scene_rows, write_bag, write_labels, write_sequence

from planet_tracker_ros.config_files import shipped_configs
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.replay.inputs import Reading
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.training.clips import batch_of
from planet_tracker_ros.training.labelled.clips import ClipMaker
from planet_tracker_ros.training.labelled.library import read_library
from planet_tracker_ros.training.labelled.objectives import TalaObjective
from planet_tracker_ros.training.recipe import Recipe, read_recipe
from planet_tracker_ros.training.scenes.flat import Trajectories
from planet_tracker_ros.training.team import Team

SCENE, FRAMES = patrol((160, 120)), 12
SMALL = Recipe(image_size=(128, 96), objects=4)


def library(folder, *inputs, **settings):
    settings = Settings(runtime="torch", **settings)
    return read_library(list(inputs), [], settings, Reading(), folder / "data", Team())


def write_stills(folder):
    """A red bird on black, and a crowd."""
    (folder / "images").mkdir(parents=True)
    cv2.imwrite(
        str(folder / "images/a.png"),
        cv2.rectangle(np.zeros((90, 120, 3), np.uint8), (30, 20), (59, 69), (0, 0, 255), -1),
    )
    notes = [{"bbox": [30, 20, 30, 50]}, {"bbox": [90, 0, 20, 20], "iscrowd": 1}]
    content = {
        "images": [{"id": 5, "file_name": "a.png"}],
        "categories": [{"id": 3, "name": "kite"}, {"id": 16, "name": "bird"}],
        "annotations": [{"image_id": 5, "category_id": 16, **note} for note in notes],
    }
    (folder / "instances.json").write_text(json.dumps(content))
    return folder


def test_every_layout_is_read_under_one_list_of_classes(tmp_path):
    write_images(SCENE, FRAMES, write_labels(tmp_path / "mot/a", SCENE, FRAMES) / "img1")
    (tmp_path / "mot/a/gt/labels.txt").write_text("dancer\n")
    write_images(SCENE, FRAMES, tmp_path / "bft/train/An1001")
    (tmp_path / "bft/annotations_mot/train").mkdir(parents=True)
    (tmp_path / "bft/annotations_mot/train/An1001.txt").write_text(
        "1,0,5,5,9,9,1,1,1\n2,0,6,5,9,9,1,1,1\n12,0,6,5,9,9,1,1,1\n"
    )
    write_images(SCENE, FRAMES, tmp_path / "kitti/image_02/0000")
    (tmp_path / "kitti/label_02").mkdir()
    rows = [
        f"{frame} {kind} 0 1 0 10 10 50 40 1 1 1 0 0 9 0\n"
        for frame in range(FRAMES)
        for kind in ("0 Car", "1 Van", "-1 DontCare")
    ]
    (tmp_path / "kitti/label_02/0000.txt").write_text("".join(rows))
    found = library(
        tmp_path,
        *(tmp_path / name for name in ("mot", "bft", "kitti")),
        write_stills(tmp_path / "coco"),
    )
    assert found.classes == ["bird", "car", "dancer", "object"]
    assert [each.labels_at(1).classes.tolist() for each in found.training] == [
        [2, 2, 2],
        [3],
        [1, -1, -1],
        [0, -1],
    ]
    assert [(len(each.images), each.first) for each in found.validation] == [(12, 12)] * 3
    assert [len(each.images) for each in found.training] == [11, 11, 11, 1]
    with pytest.raises(TrackerError, match="no box has the class 'kite'; there are bird"):
        library(tmp_path, tmp_path / "coco", classes="kite")


@pytest.mark.parametrize("seed", range(12))
def test_a_still_becomes_a_video_whose_boxes_stay_on_the_object(tmp_path, seed):
    footage = library(tmp_path, write_stills(tmp_path / "coco")).training
    clip = ClipMaker(footage, replace(SMALL, objects=1), 3, 56 * 42)(np.random.default_rng(seed))
    assert not torch.equal(clip.boxes[0], clip.boxes[2])
    for image, boxes in zip(clip.images.numpy(), clip.boxes.numpy(), strict=True):
        x, y, width, height = boxes[0] * np.tile(SMALL.image_size, 2)
        inside = image[
            int(y - height / 3) : int(y + height / 3), int(x - width / 3) : int(x + width / 3)
        ]
        beside = image[int(y), int(x - width / 2) - 6], image[int(y), int(x + width / 2) + 6]
        assert inside.mean() > 40 and np.mean(beside) < 30


def test_an_unlabelled_bag_is_model_labelled_and_lifted_and_gives_a_3d_loss(tmp_path):
    bag = (write_sequence(tmp_path / "s", SCENE, FRAMES) / "bag").rename(tmp_path / "drive")
    found = library(tmp_path, bag, detector="topic")
    assert "labels=model-labelled" in (tmp_path / "data/input1/drive/seqinfo.ini").read_text()
    clips = batch_of(ClipMaker(found.training, SMALL, 2, 128 * 96), 6, np.random.default_rng(0))
    errors = []
    for points, centres in zip(clips.point_maps[:, 0], clips.centres[:, 0], strict=True):
        for u, v, metres in centres.tolist():
            if metres and 0.1 < min(u, v) < max(u, v) < 0.9 and points.any():
                errors.append(abs(points[:3, int(24 * v), int(32 * u)].norm().item() - metres))
    assert len(errors) > 4 and np.median(errors) < 0.35


def test_cvats_classes_are_learnt_by_name_and_a_plain_box_is_ignored(tmp_path):
    write_images(SCENE, 3, write_labels(tmp_path / "s", SCENE, 3) / "img1")
    (tmp_path / "s/gt/labels.txt").write_text("\n".join(f"thing{n}" for n in range(1, 21)))
    boxes = [(0, 15), (1, 2), (-1, 2), (-1, 15)]
    rows = (f"{n},{i},5,5,9,9,1,{label},1.0\n" for n in (1, 2, 3) for i, label in boxes)
    (tmp_path / "s/gt/gt.txt").write_text("".join(rows))
    found = library(tmp_path, tmp_path / "s")
    assert found.classes == ["thing15", "thing2"]
    assert found.training[0].labels_at(2).classes.tolist() == [0, 1, -1, -1]


def test_frames_that_the_labels_do_not_cover_are_not_learnt_as_background(tmp_path):
    write_images(SCENE, FRAMES, write_labels(tmp_path / "s", SCENE, 1) / "img1")
    (tmp_path / "s/gt/gt.txt").write_text("".join(f"{n},1,{n},5,9,9\n" for n in (4, 6, 8)))
    (footage,) = library(tmp_path, tmp_path / "s").training
    assert ([path.stem for path in footage.images], footage.rate) == (["4", "6", "8"], 15)
    assert footage.labels_at(3).rows[:, 2].tolist() == [8]


def test_a_label_far_after_the_last_image_is_refused_by_its_line(tmp_path):
    write_images(SCENE, 2, write_labels(tmp_path / "s", SCENE, 1) / "img1")
    (tmp_path / "s/gt/gt.txt").write_text("1,1,5,5,9,9\n5000000,1,5,5,9,9\n")
    (tmp_path / "s/seqinfo.ini").write_text("frameRate=9\nimHeight=120\nseqLength=2\n")
    for read in (Trajectories.read, lambda folder: library(tmp_path, folder)):
        with pytest.raises(TrackerError, match="line 2: frame 5000000 is after the last of 2"):
            read(tmp_path / "s")


def test_a_moving_camera_without_a_pose_teaches_no_centres_and_stale_data_is_refused(tmp_path):
    write_labels(tmp_path / "s", SCENE, 4)
    write_bag(tmp_path / "s/bag", (row for row in scene_rows(SCENE, 4) if "tf" not in row[0]))
    (footage,) = library(tmp_path, tmp_path / "s").training
    assert (len(footage.images), footage.centres) == (4, {})
    assert (tmp_path / "data/input1/s/points").is_dir()
    (tmp_path / "s/gt/labels.txt").write_text("board")
    with pytest.raises(TrackerError, match="made from other images or labels"):
        library(tmp_path, tmp_path / "s")


def test_every_recipe_is_valid_and_the_papers_network_takes_a_step(tmp_path):
    recipes = map(read_recipe, shipped_configs("recipe"))
    assert [recipe.is_labelled for recipe in recipes] == [False, False, True, True]
    network = TrackerNetwork(replace(read_recipe("paper").architecture, classes=("bird",)))
    clips = ClipMaker(library(tmp_path, write_stills(tmp_path / "coco")).training, SMALL, 2, 7500)
    TalaObjective(network, None)(batch_of(clips, 1, np.random.default_rng(0)))["loss"].backward()
    assert network.anchors.guess.weight.grad.abs().sum() > 0
    (tmp_path / "r.yaml").write_text("stage: {tala: 1}")
    with pytest.raises(TrackerError, match="r.yaml: unknown name 'stage'"):
        read_recipe(str(tmp_path / "r.yaml"))
