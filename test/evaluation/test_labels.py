"""Labels as people really make them give scores that mean what they say."""

import json
import os
from pathlib import Path

import pytest
from helpers import write_images
from recordings import scene_rows, write_bag, write_labels, write_sequence

import planet_tracker_ros
from planet_tracker_ros.cli.main import main
from planet_tracker_ros.evaluation.scores import count
from planet_tracker_ros.evaluation.sequences import find_sequences
from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene, patrol
from planet_tracker_ros.evaluation.tracked import read_tracked
from planet_tracker_ros.evaluation.truth import read_truth
from planet_tracker_ros.proposals.det_file import DetectionFile
from planet_tracker_ros.proposals.source import wanted_classes

SCENE = patrol((160, 120))
FAST = ["--set=detector=topic", "--set=runtime=torch", "--set=max_tracks=8"]
MOT17 = ["pedestrian", "person on vehicle", "car", "bicycle", "motorbike", "non motorized vehicle"]
MOT17 += ["static person", "distractor"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{line}\n" for line in lines))


def rows(objects, frames=range(1, 6)):
    """From each object's id and last columns. They stand side by side."""
    places = list(enumerate(objects, 1))
    return [f"{n},{i},{100 * x + n},50,40,90,{rest}" for n in frames for x, (i, rest) in places]


def tracks(objects, frames=range(1, 6)):
    return rows([(identity, "0.9,-1,-1,-1") for identity in range(1, objects + 1)], frames)


def hota(*arguments):
    assert main(["eval", *arguments, "--out=out"]) == 0
    return {line["kind"]: round(line["scores"]["HOTA"], 1) for line in scores()["sequences"]}


def scores():
    return json.loads(Path("out/scores.json").read_text())


@pytest.mark.parametrize(
    ("names", "objects", "scored"),
    [
        (["person", "car"], [(1, "1,1"), (2, "1,2")], ["person", "car"]),
        (["Pedestrian", "dog", "Car"], [(1, "1,1"), (2, "1,3")], ["person", "car"]),
        (["car", "person"], [(0, "1,2"), (1, "1,2")], ["person"]),
        ([f"thing{n}" for n in range(1, 21)], [(1, "1,15"), (2, "1,8")], ["thing15", "thing8"]),
        (["person"], [(1, "1,1"), (-1, "1,1"), (-1, "1,1")], ["person"]),
        (["person", "car"], [(1, "1,1"), (2, "0,2"), (3, "1,8")], ["person"]),
        (MOT17, [(1, "1,1"), (2, "1,7")], [""]),
        ([], [(1, "1,1"), (-1, "1,1")], [""]),
        ([], [(1, "1,-1"), (-1, "1,-1")], [""]),
    ],
)
def test_perfect_tracks_score_100_on_each_class_of_cvats_labels(names, objects, scored):
    write("s/gt/gt.txt", rows(objects))
    write("s/gt/labels.txt", names)
    write("perfect.txt", tracks(len(objects)))
    assert hota("s", "--tracks=perfect.txt") == dict.fromkeys(scored, 100)
    assert hota("s", "--tracks=s/gt/gt.txt") == dict.fromkeys(scored, 100)


@pytest.mark.parametrize(
    ("classes", "more", "expected"),
    [
        (["person", "car", "chair"], [], {"person": 100, "car": 100}),
        (["car", "person", "chair"], [], {"person": 0, "car": 0}),
        (["person", "truck", "truck"], ["--set=classes=person"], {"person": 100}),
        (["object", "object", "object"], [], {"person": 70.7, "car": 100}),
    ],
)
def test_a_track_counts_under_its_own_class_and_a_false_one_counts_once(classes, more, expected):
    write("s/gt/gt.txt", rows([(1, "1,1"), (2, "1,2")]))
    write("s/gt/labels.txt", ["person", "car"])
    write("run/tracks.txt", tracks(3))
    named = (f"{n},{i},{name}" for n in range(1, 6) for i, name in enumerate(classes, 1))
    write("run/tracks.csv", ["frame,id,class", *named])
    assert hota("s", "--tracks=run", *more) == expected


def test_tracks_without_classes_are_not_false_in_kittis_other_class():
    Path("k/image_02/0000").mkdir(parents=True)
    kinds = list(enumerate(["Car", "Pedestrian"], 1))
    labels = (
        f"{n - 1} {i} {kind} 0 0 0 {100 * i + n - 1} 49 {100 * i + n + 39} 139 1 1 1 0 0 9 0"
        for n in range(1, 6)
        for i, kind in kinds
    )
    write("k/label_02/0000.txt", labels)
    write("perfect.txt", tracks(2))
    assert hota("k", "--tracks=perfect.txt") == {"car": 100, "pedestrian": 100}


def test_each_labelled_class_that_the_detector_knows_is_tracked(monkeypatch, caplog):
    known = ["person", "car", "dog"]
    monkeypatch.setattr(DetectionFile, "configure", lambda _, s: wanted_classes(known, s, "it"))
    write_images(SCENE, 2, write_labels(Path("s"), SCENE, 2) / "img1")
    write("s/gt/gt.txt", rows([(1, "1,1"), (2, "1,3"), (3, "1,4")], [1, 2]))
    write("s/gt/labels.txt", ["car", "dog", "forklift", "Pedestrian"])
    assert find_sequences(Path("s"))[0].benchmark_classes == "car,forklift,person"
    hota("s", *FAST, "--set=detector=det.txt")
    summary = json.loads(Path("out/s/planet_tracker/summary.json").read_text())
    assert summary["settings"]["classes"] == "car,person"
    assert "the detector has no class 'forklift'" in caplog.text


def test_our_own_tracks_as_labels_score_100_against_themselves():
    write(
        "s/gt/gt.txt", rows([(1, "0.989,-1,-1,-1"), (2, "1.000,-1,-1,-1"), (3, "0.000,-1,-1,-1")])
    )
    write("perfect.txt", tracks(3))
    assert hota("s", "--tracks=perfect.txt") == {"": 100}


@pytest.mark.parametrize("labelled", [range(1, 5), range(5, 9), range(2, 13, 5), range(1, 13)])
def test_the_labelled_span_is_scored_and_stated(labelled, capsys):
    write_images(ToyScene([], size=(32, 24)), 12, Path("s/img1"))
    write("s/gt/gt.txt", rows([(1, "1,1")], labelled))
    write("perfect.txt", tracks(1, range(1, 13)))
    assert hota("s", "--tracks=perfect.txt") == {"": 100}
    first, last = labelled[0], labelled[-1]
    assert scores()["frames"] == {"s": {"first": first, "last": last, "step": labelled.step}}
    for text in (capsys.readouterr().out, Path("out/report.html").read_text()):
        assert (f"s: frames {first} to {last}" in text) == (len(labelled) < 12)


def test_a_false_track_in_an_empty_stretch_between_labels_still_counts():
    write("s/gt/gt.txt", rows([(1, "1,1")], [1, 2, 7, 8]))
    write("tracks.txt", tracks(1, range(1, 9)))
    assert hota("s", "--tracks=tracks.txt") == {"": 50}


@pytest.mark.parametrize(
    ("file", "frame", "images", "limit"),
    [
        ("s/gt/gt.txt", 5_000_000, 0, "limit of 1000000"),
        ("s/gt/gt.txt", 5_000_000, 5, "last of 5 images"),
        ("s/gt/gt.txt", 6000, 5, "last of 5 images"),
        ("tracks.txt", 5_000_000, 5, "limit of 1000000"),
    ],
)
def test_a_row_with_an_impossible_frame_is_refused_by_its_line(file, frame, images, limit, capsys):
    if images:
        write_images(ToyScene([], size=(32, 24)), images, Path("s/img1"))
    write("s/gt/gt.txt", tracks(1))
    write("tracks.txt", tracks(1))
    write(file, ["frame,id", "", *tracks(1, [1, frame, 2])])
    assert main(["eval", "s", "--out=out", "--tracks=tracks.txt"]) == 1
    assert f"{file}, line 4: frame {frame} is after the {limit}" in capsys.readouterr().err


def test_footage_that_was_shortened_is_scored_as_far_as_it_goes(capsys):
    write_images(ToyScene([], size=(32, 24)), 3, Path("s/img1"))
    write("s/gt/gt.txt", tracks(1, range(1, 10)))
    write("tracks.txt", tracks(1, [1, 2, 3]))
    assert hota("s", "--tracks=tracks.txt") == {"": pytest.approx(100)}
    assert "the labels go on after the last of 3 images" in capsys.readouterr().out


def test_scoring_takes_no_room_for_frames_without_boxes():
    write("gt.txt", tracks(1, [1, 2, 100_000]))
    counts = count(read_truth(Path("gt.txt")), read_tracked(Path("gt.txt")))[""]
    assert (counts.metrics[1]["CLR_Frames"], counts.metrics[1]["CLR_TP"]) == (3, 3)


def test_a_corrected_bag_or_another_release_makes_a_new_run(monkeypatch, capsys):
    def run():
        return hota("s", *FAST)[""], summary.stat().st_mtime_ns

    summary = Path("out/s/planet_tracker/summary.json")
    labelled, beside = (ToyScene([Board(5, y)], size=(160, 120)) for y in (0, 0.5))
    bag = write_sequence(Path("s"), labelled, 2) / "bag/bag.mcap"
    first = run()
    assert run() == first and first[0] > 80

    before = bag.stat()
    bag.write_bytes((write_bag(Path("bag"), scene_rows(beside, 2)) / "bag.mcap").read_bytes())
    os.utime(bag, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert bag.stat().st_size == before.st_size
    second = run()
    assert second[0] < 20

    monkeypatch.setattr(planet_tracker_ros, "__version__", "99.0")
    assert run()[1] > second[1]
    write_sequence(Path("other/s"), SCENE, 2)
    assert main(["eval", "other/s", "--out=out", *FAST]) == 1
    assert "results of other settings or input" in capsys.readouterr().err


def test_our_results_beside_a_recording_do_not_hide_it_or_its_labels():
    write_sequence(Path("s"), SCENE, 2)
    assert main(["track", "s/bag", "--out=s", "--video", "--bag", *FAST]) == 0
    assert hota("s/bag", "--tracks=s/tracks.txt")[""] > 80
    assert [each.source.name for each in find_sequences(Path("s"))] == ["bag"]
    Path("s/gt/gt.txt").unlink()
    assert [each.source.name for each in find_sequences(Path())] == ["bag"]
