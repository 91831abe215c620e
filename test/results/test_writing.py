"""Nothing is replaced or removed unless a run of ours made it and the user asked; no input is."""

import csv
import json
import os
import resource
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from helpers import MODEL, ROOT, example, track, write_detections, write_images
from recordings import write_sequence

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.replay.inputs import Reading
from planet_tracker_ros.results.folder import Extras, ResultFolder
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.training import stages
from planet_tracker_ros.training.recipe import read_recipe
from planet_tracker_ros.training.state import Progress, save_state

SCENE = patrol((160, 120))
# What release 0.1 wrote for `eval s --video --bag --sweep exit_frames=3,4`, less the second run.
OLD = ROOT / "test" / "results" / "release_0_1"
OLD_RUN = OLD / "s" / "exit_frames=3"
FAST = ["--set=detector=topic", "--set=runtime=torch", "--set=max_tracks=8"]
SWEEP = ["eval", "s", "--out=out", "--sweep=exit_frames=3,4", *FAST]
TABLES = {"summary.json", "tracks.txt", "tracks.csv", "frames.csv", "latency.csv"}


@pytest.fixture(autouse=True)
def sequence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sequence(Path("s"), SCENE, 3)


@pytest.fixture(scope="module")
def result():
    return track(SCENE, 1, max_tracks=8)[0]


def write_results(result, frames=1, **extras):
    frame = SCENE.frame(1)
    with ResultFolder(Path("out"), frame, 15, Settings(), Extras(**extras), {}) as results:
        for _ in range(frames):
            results.write(frame, result, 0.01)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refusal(capsys, *arguments):
    """The one line of a command that fails and changes no file."""
    before = contents()
    assert main(list(arguments)) == 1
    assert contents() == before
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize("name", ["tracks.mp4", "tracks_bag", "tracks_bag/tracks_bag.mcap"])
def test_an_earlier_result_that_is_the_input_is_never_replaced(name, capsys):
    shutil.copytree(OLD_RUN, "out")
    if name != "tracks.mp4":
        shutil.copyfile("s/bag/bag.mcap", "out/tracks_bag/tracks_bag.mcap")
        Path("out/tracks_bag/metadata.yaml").unlink()
    target = Path("out", name).resolve()
    Path("linked").symlink_to("out")
    Path(f"soft{target.suffix}").symlink_to(target)
    inputs = [target, Path("linked", name), Path(f"soft{target.suffix}")]
    if target.is_file():
        Path("folder").mkdir()
        os.link(target, f"folder/hard{target.suffix}")
        inputs += [Path(f"folder/hard{target.suffix}"), Path("folder")]
    for path in inputs:
        for out in ("out", "linked"):
            line = refusal(capsys, "track", str(path), "--out", out, "--overwrite")
            assert "would be lost with the output" in line


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("--set=detector=", "1,-1,5,5,9,9,0.9"),
        ("--set=model=", "weights"),
        ("--params=", "max_tracks: 8"),
        ("--preset=", "max_tracks: 8"),
        (
            "--camera=",
            "{image_width: 160, image_height: 120,"
            " camera_matrix: {data: [128, 0, 80, 0, 128, 60, 0, 0, 1]}}",
        ),
    ],
)
def test_a_file_that_an_option_names_is_an_input_too(option, text, capsys):
    shutil.copytree(OLD_RUN, "out")
    Path("out/tracks.txt").write_text(text)
    write_images(SCENE, 2, Path("images"))
    line = refusal(capsys, "track", "images", "--out=out", "--overwrite", f"{option}out/tracks.txt")
    assert "the input out/tracks.txt would be lost" in line


@pytest.mark.parametrize("name", [*sorted(TABLES), "tracks.mp4", "tracks_bag"])
def test_a_users_file_under_one_of_our_names_is_never_replaced(name, capsys):
    Path("out").mkdir()
    Path("out", name).write_text('{"mine": true}')
    line = refusal(capsys, "track", "s", "--out=out", "--overwrite", "--video", "--bag")
    assert f"out/{name} is in the way" in line


@pytest.mark.parametrize("release", ["this", "first"])
def test_overwriting_removes_what_the_earlier_run_wrote_and_nothing_else(result, release):
    def earlier_run():
        shutil.rmtree("out", ignore_errors=True)
        if release == "first":
            shutil.copytree(OLD_RUN, "out")
        else:
            write_results(result, video=True, bag=True)

    earlier_run()
    with pytest.raises(TrackerError, match="already holds results: give --overwrite"):
        write_results(result)
    write_results(result, overwrite=True)
    assert set(os.listdir("out")) == TABLES

    earlier_run()
    Path("out/tracks.mp4").write_text("mine")
    Path("out/tracks_bag/notes.txt").write_text("mine")
    write_results(result, overwrite=True)
    with pytest.raises(TrackerError, match="tracks.mp4 is in the way"):
        write_results(result, overwrite=True, video=True)
    assert {Path("out", n).read_text() for n in ("tracks.mp4", "tracks_bag/notes.txt")} == {"mine"}


def test_nothing_is_written_through_a_link(result):
    write_results(result)
    os.link("out/frames.csv", "backup.csv")
    backup = Path("backup.csv").read_text()
    write_results(result, frames=2, overwrite=True)
    assert Path("backup.csv").read_text() == backup != Path("out/frames.csv").read_text()
    Path("out/tracks.txt").unlink()
    Path("out/tracks.txt").symlink_to("../elsewhere.txt")
    with pytest.raises(TrackerError, match="tracks.txt is in the way"):
        write_results(result, overwrite=True)


def test_what_a_killed_run_left_is_ours(result):
    extras = Extras(video=True, bag=True)
    killed = ResultFolder(Path("out"), SCENE.frame(1), 15, Settings(), extras, {})
    killed.write(SCENE.frame(1), result)
    killed.opened.close()
    write_results(result, overwrite=True)
    assert set(os.listdir("out")) == TABLES


@pytest.mark.parametrize("extras", [{}, {"video": True}, {"bag": True}])
def test_a_full_disk_leaves_whole_rows_and_their_true_count(result, extras):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        with pytest.raises(TrackerError, match="cannot write to out: File too large"):
            write_results(result, frames=100, **extras)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    summary = json.loads(Path("out/summary.json").read_text())
    frames = summary["frames"]
    assert summary["partial"] and 0 < frames < 100
    expected = {"tracks.txt": 3 * frames, "tracks.csv": 1 + 3 * frames, "frames.csv": 1 + frames}
    for name, count in expected.items():
        text = Path("out", name).read_text()
        rows = list(csv.reader(text.splitlines()))
        assert (len(rows), len(set(map(len, rows))), text[-1]) == (count, 1, "\n")
    write_results(result, overwrite=True)
    assert set(os.listdir("out")) == TABLES


@pytest.mark.parametrize("name", ["report.html", "scores.json", "best.yaml"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_eval_keeps_a_users_own_report_scores_and_parameters(name, after_a_run, capsys):
    shutil.copytree(OLD, "out") if after_a_run else Path("out").mkdir()
    Path("out", name).write_text('{"mine": true}')
    for more in ([], ["--overwrite"]):
        assert f"out/{name} is in the way" in refusal(capsys, *SWEEP, *more)


def test_eval_replaces_its_own_report_until_the_user_edits_it(capsys):
    command = ["eval", "s", "--out=out", "--tracks=s/gt/gt.txt"]
    assert main(command) == main([*command, "--tracks=again=s/gt/gt.txt"]) == 0
    report = Path("out/report.html")
    assert "again" in report.read_text()
    report.write_text(report.read_text() + "<p>My notes</p>")
    assert "report.html is in the way" in refusal(capsys, *command)


@pytest.mark.parametrize("read", ["--params=out/best.yaml", "--compare=out", "labels"])
def test_eval_never_replaces_what_it_reads(read, capsys):
    shutil.copytree(OLD, "out")
    if read == "labels":
        Path("s/gt/gt.txt").unlink()
        Path("s/gt/gt.txt").symlink_to(Path("out/s/exit_frames=3/tracks.txt").resolve())
    line = refusal(capsys, *SWEEP, "--overwrite", *[read] * (read != "labels"))
    assert "would be lost with the output" in line


def test_eval_reads_results_of_the_first_release():
    given = [f"--tracks=files={OLD_RUN}", f"--tracks=bag={OLD_RUN / 'tracks_bag'}"]
    assert main(["eval", "s", "--out=out", *given]) == 0
    then = json.loads((OLD / "scores.json").read_text())["sequences"][0]["scores"]
    files, bag = (n["scores"] for n in json.loads(Path("out/scores.json").read_text())["sequences"])
    assert files == pytest.approx(then)
    assert (bag["HOTA"], bag["metres"]) == pytest.approx((100, then["metres"]), abs=1e-3)


def test_eval_brings_a_folder_of_the_first_release_up_to_date(capsys):
    shutil.copytree(OLD, "out")
    assert "other settings or input" in refusal(capsys, *SWEEP, "--set=max_range=9")
    assert "other settings or input" in refusal(capsys, *SWEEP, "--end=0.1")
    assert main(SWEEP) == 0
    summary = json.loads(Path("out/s/exit_frames=3/summary.json").read_text())
    assert summary["files"].keys() >= {"tracks.mp4", "tracks_bag"}
    assert "depth_model_fov" in Path("out/best.yaml").read_text()


@pytest.mark.parametrize("command", [["lift", "s"], ["export"]])
def test_a_folder_that_appears_whole_replaces_nothing(command, capsys):
    assert "s/bag is in the way" in refusal(capsys, *command, "--out=s")


def test_a_lift_that_fails_leaves_the_users_empty_folder(capsys):
    Path("out").mkdir()
    assert "it needs depth" in refusal(capsys, "lift", "s", "--out=out", "--set=geometry=none")
    assert Path("out").is_dir()


@pytest.mark.parametrize("name", ["model", "detection", "tala"])
def test_train_replaces_no_checkpoint_that_it_did_not_write(name, capsys):
    Path("out").mkdir()
    path = shutil.copyfile(MODEL, f"out/{name}.safetensors")
    command = ["train", "s", "--out=out", "--steps=3"]
    assert f"{path} is in the way" in refusal(capsys, *command)
    assert f"the input {path} would be lost" in refusal(capsys, *command, "--weights", path)


def test_train_resumes_a_run_from_before_a_setting_existed(monkeypatch, capsys):
    def stop(*_):
        raise TrackerError("resumed")

    monkeypatch.setattr(stages, "read_library", stop)
    request = stages.Request(
        [Path("s").resolve()], [], read_recipe("site"), 30.0, None, None, Settings(), Reading()
    )
    asked = json.loads(json.dumps({**asdict(request), "processes": 1}, default=str))
    del asked["settings"]["depth_model_fov"], asked["reading"]["preferred"]
    save_state(Path("out/state.safetensors"), Progress(asked), {})
    shutil.copyfile(MODEL, "out/model.safetensors")
    assert refusal(capsys, "train", "s", "--out=out") == "error: resumed"
    assert "other settings" in refusal(capsys, "train", "s", "--out=out", "--set=max_range=9")


def test_the_demo_never_replaces_its_input(monkeypatch):
    shutil.copytree(OLD_RUN, "demo")
    write_detections(SCENE, 3, "det.txt")
    monkeypatch.setattr("sys.argv", ["demo.py", "demo/tracks.mp4", "--set=detector=det.txt"])
    with pytest.raises(TrackerError, match="the input demo/tracks.mp4 would be lost"):
        example("demo.py").main()
