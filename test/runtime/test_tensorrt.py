"""What can be known of the TensorRT path without a GPU."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import ROOT

from planet_tracker_ros.runtime.choice import open_runtime
from planet_tracker_ros.runtime.graph import Graph

LOAD = "from planet_tracker_ros.runtime.nvidia import load_tensorrt; print(load_tensorrt())"


@pytest.mark.skipif(not shutil.which("cc"), reason="it needs a C compiler")
def test_a_library_with_only_its_versioned_name_is_found(tmp_path):
    compiler = ["cc", "-shared", "-xc", "-", "-o", tmp_path / "libnvinfer.so.10"]
    subprocess.run(compiler, input=b"int getInferLibVersion() { return 100300; }", check=True)
    (tmp_path / "tensorrt_libs.py").touch()  # in place of any that is installed
    paths = {"LD_LIBRARY_PATH": str(tmp_path), "PYTHONPATH": f"{tmp_path}:{ROOT}"}
    assert (
        subprocess.check_output([sys.executable, "-c", LOAD], env=os.environ | paths) == b"100300\n"
    )


def test_engines_are_kept_apart_by_all_that_they_depend_on_and_timings_are_shared(monkeypatch):
    library = pytest.importorskip("onnxruntime", reason="onnxruntime is not installed")
    from planet_tracker_ros.runtime import onnx_runtime

    monkeypatch.setattr(library, "get_available_providers", lambda: [onnx_runtime.TENSORRT])

    def folders(version=10, precision="fp16", **changes):
        monkeypatch.setattr(onnx_runtime, "load_tensorrt", lambda: version)
        graph = replace(Graph("detector", object, (), "weights", 16), **changes)
        runtime = open_runtime("tensorrt", "cuda", precision)
        with runtime._providers(graph, captured=True) as ((_, options), _):
            assert options["trt_fp16_enable"] == (precision == "fp16" and graph.fewest_bits == 16)
            assert options["trt_timing_cache_enable"]
            Path(options["trt_timing_cache_path"], graph.weights).touch()
        return options["trt_engine_cache_path"], options["trt_timing_cache_path"]

    changes = [{}, {"precision": "fp32"}, {"weights": "others"}, {"version": 11}]
    engines, timings = zip(*(folders(**change) for change in changes), strict=True)
    assert len(set(engines)) == 4 and folders() == folders() != folders(fewest_bits=32)
    assert len(set(timings[:3])) == 1 and timings[3] != timings[0]
    assert {"weights", "others"} < set(os.listdir(timings[0]))
