"""The files at the top of an evaluation's folder. scores.json says which of them are ours."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.results.summary import FORMAT_VERSION, read_record
from planet_tracker_ros.writing import check_outputs, digest_of, is_unchanged

SCORES = "scores.json"
REPORT = "report.html"
BEST = "best.yaml"
OLD_REPORT = b"""style-src 'unsafe-inline'">\n<title>Tracking report</title>"""


def check_report(folder: Path, names: Iterable[str], inputs: Iterable[Path]) -> list[Path]:
    """Raise unless these and the scores may be written. Return what an earlier evaluation left.

    To evaluate into a folder is to ask for its report anew, so that needs no --overwrite.
    """
    scores = read_record(folder / SCORES, "sequences", "combined", "rules", "failures", "settings")
    present = [folder / name for name in (SCORES, REPORT, BEST) if (folder / name).is_file()]
    ours = [path for path in present if scores and not path.is_symlink() and _is_ours(path, scores)]
    check_outputs([folder / n for n in (SCORES, *names)], inputs=inputs, ours=ours, asked=True)
    return ours


def write_report(
    folder: Path, scores: dict[str, Any], texts: dict[str, str], inputs: Iterable[Path]
) -> None:
    """`texts` are the other files, by name. An earlier best.yaml stays until there is a new one."""
    earlier = check_report(folder, texts, inputs)
    contents = {name: _encoded(text) for name, text in texts.items()}
    files = {path.name: digest_of(path) for path in earlier if path.name != SCORES}
    files |= {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    record = {"format_version": FORMAT_VERSION, **scores, "files": files}
    contents[SCORES] = _encoded(json.dumps(record, indent=2, ensure_ascii=False) + "\n")
    with ExitStack() as drafts:  # none is replaced until all are written
        for name, content in contents.items():
            drafts.enter_context(atomic_path(folder / name)).write_bytes(content)


def parameter_file(values: dict[str, Any]) -> str:
    """From settings. A det.txt is of no use to a live node, so it is left out."""
    if values["detector"].lower().endswith((".txt", ".csv")):
        values = {name: value for name, value in values.items() if name != "detector"}
    return yaml.safe_dump({"/**": {"ros__parameters": values}}, sort_keys=False)


def _is_ours(path: Path, scores: dict[str, Any]) -> bool:
    if path.name == SCORES:
        return True
    if "files" in scores:
        return is_unchanged(path, scores["files"].get(path.name, ""))
    # Release 0.1 kept no digests.
    if path.name == REPORT:
        return OLD_REPORT in path.read_bytes()
    return path.read_bytes() in (_encoded(parameter_file(v)) for v in scores["settings"].values())


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
