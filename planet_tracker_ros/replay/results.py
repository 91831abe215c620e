"""The folder that a run leaves. Its files replace older ones only when the run has succeeded."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.replay.annotated_video import AnnotatedVideo
from planet_tracker_ros.replay.tables import Tables
from planet_tracker_ros.tracker import Result

FORMAT_VERSION = 1


@contextmanager
def writing_results(
    folder: Path, first: Frame, video_rate: float | None
) -> Iterator[Callable[[Frame, Result], None]]:
    """Yield a function that writes one frame. Without a rate there is no video."""
    with ExitStack() as stack:

        def draft(name: str) -> Path:
            return stack.enter_context(atomic_path(folder / name))

        files = (
            draft(name).open("w", encoding="utf-8", newline="")
            for name in ("tracks.txt", "tracks.csv")
        )
        writers: list[Tables | AnnotatedVideo] = [Tables(*map(stack.enter_context, files))]
        if video_rate:
            video = AnnotatedVideo(
                draft("tracks.mp4"), video_rate, first.size, first.camera is not None
            )
            writers.append(stack.enter_context(closing(video)))

        def write(frame: Frame, result: Result) -> None:
            for writer in writers:
                writer.write(frame, result)

        yield write


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    with atomic_path(folder / "summary.json") as draft:
        draft.write_text(json.dumps({"format_version": FORMAT_VERSION, **summary}, indent=2) + "\n")
