import pytest
import torch
from helpers import MODEL
from safetensors.torch import save_file

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.network.checkpoint import load_checkpoint, save_checkpoint


def test_a_saved_checkpoint_loads_unchanged(tmp_path):
    network = load_checkpoint(MODEL)
    save_checkpoint(network, tmp_path / "copy")
    torch.testing.assert_close(
        load_checkpoint(tmp_path / "copy").state_dict(), network.state_dict(), rtol=0, atol=0
    )


def test_a_cut_file_is_refused_by_name(tmp_path):
    (tmp_path / "cut").write_bytes(MODEL.read_bytes()[:100_000])
    with pytest.raises(TrackerError, match="cut is damaged"):
        load_checkpoint(tmp_path / "cut")


def test_a_newer_format_is_refused(tmp_path):
    save_file({"x": torch.zeros(1)}, tmp_path / "new", {"format_version": "99"})
    with pytest.raises(TrackerError, match="format 99"):
        load_checkpoint(tmp_path / "new")
