import os
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import ROOT, on_the_cpu

from planet_tracker_ros import cache
from planet_tracker_ros.cache import cache_entry, cache_folder, code_digest, entry_name
from planet_tracker_ros.runtime.export import exported
from planet_tracker_ros.runtime.graph import Graph, signature

IMAGE = np.full((1, 16, 16, 3), 9, np.uint8)
RACER = """
import sys, time
from planet_tracker_ros.cache import cache_entry
print(flush=True), sys.stdin.read()
with cache_entry("shared") as folder:
    if not (folder / "file").exists():
        with (folder / "file").open("w", buffering=1) as file:
            print("half", file=file), time.sleep(float(sys.argv[1])), print("whole", file=file)
        print("made")
    print((folder / "file").read_text().split()[-1])
"""


class Small(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.convolution = torch.nn.Conv2d(3, 4, 3)
        self.eval()

    def forward(self, image):
        return (self.convolution(image.float().permute(0, 3, 1, 2)),)


GRAPH = Graph("small", Small, signature([IMAGE]), "weights", fewest_bits=8)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def fail():
    raise RuntimeError("built")


def entries():
    return {path.name for path in cache_folder().iterdir()} - {"locks"}


def use(kind, size=100):
    """Return whether it had to be made."""
    with cache_entry(entry_name(kind)) as folder:
        if missing := not (folder / "file").exists():
            (folder / "file").write_bytes(bytes(size))
    return missing


def racer(seconds):
    command = [sys.executable, "-c", RACER, str(seconds)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen(command, cwd=ROOT, text=True, **pipes)
    process.stdout.readline()
    return process


def test_an_export_is_cached_by_weights_and_shape_and_a_failed_one_leaves_nothing():
    with exported(GRAPH) as first:
        before = entries()
    with exported(replace(GRAPH, build=fail)) as second:
        assert second == first
    for change in ({"weights": "others"}, {"inputs": signature([IMAGE[:, :8]])}):
        with (
            pytest.raises(RuntimeError, match="built"),
            exported(replace(GRAPH, build=fail, **change)),
        ):
            pass
    assert entries() == before


def test_of_processes_that_start_on_a_cold_cache_one_makes_the_entry_and_all_get_it():
    racers = [racer(0.3) for _ in range(4)]
    for process in racers:
        process.stdin.close()
    answers = sorted(process.stdout.read().split() for process in racers)
    assert answers == [["made", "whole"], *[["whole"]] * 3]
    assert [process.wait() for process in racers] == [0] * 4


def test_an_entry_whose_maker_was_killed_is_made_again():
    with racer(60) as killed:
        killed.stdin.close()
        while not (cache_folder() / "shared" / "file").exists():
            assert killed.poll() is None
        killed.kill()
    assert racer(0).communicate()[0].split() == ["made", "whole"]


@pytest.mark.parametrize("runtime", ["openvino", "onnxruntime"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: os.truncate(path, 0),
        lambda path: os.truncate(path, path.stat().st_size // 2),
        lambda path: path.write_bytes(bytes(path.stat().st_size)),
        os.remove,
    ],
    ids=["empty", "cut", "zeroed", "missing"],
)
def test_a_damaged_file_is_made_again(runtime, damage):
    [expected] = on_the_cpu(runtime).load(GRAPH)(IMAGE)
    files = [path for name in entries() for path in (cache_folder() / name).iterdir()]
    for path in (path for path in files if path.name != cache.CHECKSUMS):
        damage(path)
    np.testing.assert_array_equal(on_the_cpu(runtime).load(GRAPH)(IMAGE)[0], expected)
    np.testing.assert_array_equal(
        on_the_cpu(runtime).load(replace(GRAPH, build=fail))(IMAGE)[0], expected
    )


def test_the_least_recently_used_go_first_and_nothing_that_is_in_use_or_not_ours(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 350)
    cache_folder().mkdir()
    (cache_folder() / "notes.txt").write_bytes(bytes(1000))
    (cache_folder() / f"{entry_name('of-release-0.1')}.onnx").write_bytes(bytes(100))
    for kind in "abc":
        time.sleep(0.02)  # a file's time is coarse
        use(kind)
    time.sleep(0.02)
    assert not use("a")
    use("d", 200)
    assert entries() == {"notes.txt", entry_name("a"), entry_name("d")}
    with cache_entry(entry_name("a")):
        use("huge", 1000)
    assert entries() == {"notes.txt", entry_name("a"), entry_name("huge")}


def test_only_a_change_in_what_code_does_changes_its_digest(tmp_path):
    def digest(text):
        (tmp_path / "code.py").write_text(text)
        return code_digest([tmp_path / "code.py"])

    plain = digest("def f(x):\n    return x + 1\n")
    assert plain == digest('"""A file."""\n\ndef f(x):\n    "Adds."\n    return (x + 1)  # one\n')
    assert plain != digest("def f(x):\n    return x + 2\n")
