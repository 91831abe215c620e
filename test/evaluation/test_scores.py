"""Our scores against TrackEval's own evaluator, on the very same files."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import trackeval

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.evaluation.scores import count
from planet_tracker_ros.evaluation.tracked import read_tracked
from planet_tracker_ros.evaluation.truth import read_truth

SILENT = dict.fromkeys(
    [
        "PRINT_RESULTS",
        "PRINT_CONFIG",
        "TIME_PROGRESS",
        "OUTPUT_SUMMARY",
        "OUTPUT_DETAILED",
        "PLOT_CURVES",
    ],
    False,
)


def spoilt(rows, rng):
    """Frame, id and box, as a poor tracker would give them."""
    rows = rows[rng.random(len(rows)) < 0.85, :6]
    rows[:, 2:] += rng.normal(0, 0.08, (len(rows), 4)) * np.tile(rows[:, 4:], 2)
    rows[:, 1] = 100 * rows[:, 1] + (rows[:, 0] + 3 * rows[:, 1]) // 17
    return np.column_stack([rows.round(2), np.ones(len(rows))])


def write_benchmark(folder, rng, classes):
    for name in ("a", "b"):
        starts, speeds = rng.uniform(0, 200, (9, 2)), rng.normal(0, 2, (9, 2))
        kinds = rng.choice(classes, 9)
        rows = np.array(
            [
                [n, i + 1, *starts[i] + n * speeds[i], 40, 90, i > 0, kinds[i], 1]
                for n in range(1, 41)
                for i in range(9)
            ]
        )
        for path, table in (
            (f"truth/{name}/gt/gt.txt", rows),
            (f"poor/data/{name}.txt", spoilt(rows, rng)),
        ):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            np.savetxt(folder / path, table, fmt="%.6g", delimiter=",")


def our_scores(folder, *arguments):
    assert (
        main(["eval", str(folder / "truth"), "--out", str(folder / "out"), "--jobs=1", *arguments])
        == 0
    )
    scores = json.loads((folder / "out" / "scores.json").read_text())
    return {
        (line["sequence"], line["kind"]): line["scores"]
        for line in scores["sequences"] + scores["combined"]
    }


@pytest.mark.parametrize(
    ("rules", "asked", "classes"),
    [("MOT17", "auto", [1, 1, 6, 7, 8]), ("MOT20", "mot20", [1, 6, 7]), ("MOT15", "auto", [-1])],
)
def test_motchallenges_scores_equal_trackevals(tmp_path, rules, asked, classes):
    write_benchmark(tmp_path, np.random.default_rng(len(classes)), classes)
    ours = our_scores(tmp_path, "--tracks", str(tmp_path / "poor"), "--rules", asked)
    places = {
        "GT_FOLDER": str(tmp_path / "truth"),
        "TRACKERS_FOLDER": str(tmp_path),
        "TRACKERS_TO_EVAL": ["poor"],
    }
    dataset = trackeval.datasets.MotChallenge2DBox(
        places | {"BENCHMARK": rules, "SKIP_SPLIT_FOL": True, "SEQ_INFO": {"a": 40, "b": 40}}
    )
    metrics = [trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(), trackeval.metrics.Identity()]
    theirs = trackeval.Evaluator(dict(SILENT)).evaluate([dataset], metrics)[0]["MotChallenge2DBox"][
        "poor"
    ]
    for name, mine in (("a", "a"), ("b", "b"), ("COMBINED_SEQ", "all sequences")):
        found = {
            key: value
            for part in theirs[name]["pedestrian"].values()
            for key, value in part.items()
        }
        expected = {
            key: 100 * np.mean(found[key]) for key in ("HOTA", "DetA", "AssA", "IDF1", "MOTA")
        }
        assert {key: ours[mine, ""][key] for key in expected} == pytest.approx(expected, abs=1e-9)
        assert ours[mine, ""]["switches"] == found["IDSW"] > 0


@pytest.mark.parametrize("seed", range(6))
def test_the_switches_that_are_shown_are_those_that_are_counted(tmp_path, seed):
    write_benchmark(tmp_path, np.random.default_rng(seed), [1, 1, 8])
    counts = count(
        read_truth(tmp_path / "truth/a/gt/gt.txt"), read_tracked(tmp_path / "poor/data/a.txt")
    )[""]
    assert len(counts.switches) == counts.metrics[1]["IDSW"] > 0
    assert all(old[0] < new[0] and old[1] != new[1] for old, new in counts.switches)


def test_kittis_scores_equal_trackevals_command(data, tmp_path):
    for folder in ("truth/label_02", "truth/image_02/0012", "poor/0012", "theirs/poor/data"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "truth/evaluate_tracking.seqmap.training").write_text("0012 empty 000000 000078\n")
    truth = read_truth(
        tmp_path.joinpath(
            shutil.copy(data / "trajectories/kitti/label_02/0012.txt", tmp_path / "truth/label_02")
        )
    )
    names = {
        int(row[1]): "car" if row[2] in ("Car", "Van") else "person" for row in truth.kitti_rows
    }
    rows = spoilt(truth.rows[truth.rows[:, 1] >= 0], np.random.default_rng(0))
    np.savetxt(tmp_path / "poor/0012/tracks.txt", rows, fmt="%.6g", delimiter=",")
    classes = "".join(f"{row[0]},{row[1]},{names[row[1] // 100]}\n" for row in rows)
    (tmp_path / "poor/0012/tracks.csv").write_text("frame,id,class\n" + classes)
    (tmp_path / "theirs/poor/data/0012.txt").write_text(
        "".join(
            f"{n - 1:.0f} {i:.0f} {names[i // 100].replace('person', 'pedestrian')} 0 0 0 "
            f"{x - 1} {y - 1} {x + w - 1} {y + h - 1}{' 1' * 8}\n"
            for n, i, x, y, w, h, _ in rows
        )
    )
    command = [
        sys.executable,
        "-c",
        "from trackeval.cli.run_kitti import main; main()",
        "--PLOT_CURVES",
        "False",
    ]
    subprocess.run(
        [*command, "--GT_FOLDER", "truth", "--TRACKERS_FOLDER", "theirs"], cwd=tmp_path, check=True
    )
    ours = our_scores(tmp_path, "--tracks", str(tmp_path / "poor"))
    for kind in ("car", "pedestrian"):
        lines = (tmp_path / f"theirs/poor/{kind}_summary.txt").read_text().splitlines()
        theirs = dict(zip(lines[0].split(), map(float, lines[1].split()), strict=True))
        for name in ("HOTA", "DetA", "AssA", "IDF1", "MOTA"):
            assert ours["0012", kind][name] == pytest.approx(theirs[name], abs=1e-3)
