import pytest
import torch
from helpers import MODEL
from safetensors.torch import save_file

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.checkpoint import load_checkpoint, save_checkpoint
from planet_tracker_ros.network.model import TrackerNetwork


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


def test_class_names_are_kept_and_a_flipped_bit_is_noticed(tmp_path):
    save_checkpoint(
        TrackerNetwork(Architecture(classes=("crème brûlée", "bird"))), tmp_path / "own"
    )
    assert load_checkpoint(tmp_path / "own").architecture.classes == ("crème brûlée", "bird")
    data = bytearray((tmp_path / "own").read_bytes())
    data[-1000] ^= 1
    (tmp_path / "own").write_bytes(data)
    with pytest.raises(TrackerError, match="own is damaged"):
        load_checkpoint(tmp_path / "own")


def test_a_pickle_is_never_opened(tmp_path):
    torch.save({"x": torch.zeros(1)}, tmp_path / "model.pt")
    with pytest.raises(TrackerError, match="not a tracker checkpoint"):
        load_checkpoint(tmp_path / "model.pt")
