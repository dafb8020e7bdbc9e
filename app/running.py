"""Runs a system over a collection, one clip at a time, so that a kill loses at most that one."""

import json
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from threading import Lock, Thread

from app.scoring import refresh_scores
from app.uploads import Uploads
from core import smolvlm
from core.captioner import Captioner
from core.errors import UserError, VideoError
from core.trace import Trace
from store import captions, runs
from store.runs import Run, System
from store.videos import Video
from store.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runnable:
    system: System
    describe: Callable[[Path], Trace | str]


def edgevidcap(captioner: Captioner) -> Runnable:
    settings = json.dumps(
        {"features": asdict(captioner.checkpoint.features), "search": asdict(captioner.checkpoint.search)}
    )
    return Runnable(System(captioner.checkpoint_digest, captioner.checkpoint_name, settings), captioner.caption)


def peer() -> Runnable:
    """Fetched and loaded for its first clip."""
    loaded = cache(smolvlm.SmolVlm)
    settings = json.dumps({"model": smolvlm.MODEL, "question": smolvlm.QUESTION, "frames": smolvlm.FRAMES})
    return Runnable(
        System(f"smolvlm2-{smolvlm.RECIPE}", "SmolVLM2-256M", settings), lambda video: loaded().caption(video)
    )


def work(workspace: Workspace, run: Run, runnable: Runnable) -> Iterator[None]:
    """Yields after each clip, until the run is finished or cancelled."""
    while video := runs.next_video(workspace, run.id):
        try:
            runs.fill(workspace, run.id, video.id, _caption_id(workspace, video, runnable))
        except VideoError as error:
            runs.fill(workspace, run.id, video.id, None, str(error))
        yield
    refresh_scores(workspace)


def _caption_id(workspace: Workspace, video: Video, runnable: Runnable) -> int | None:
    system = runnable.system
    if known := captions.find(workspace, video.digest, system.digest):
        return known.id
    made = runnable.describe(workspace.media.required_original(video.digest))
    return captions.add_to(workspace, video.id, system.digest, system.name, made)


class Runner:
    """The server's runs, which go on whatever the browser does, one after another."""

    def __init__(self, workspace: Workspace, captioner: Captioner, uploads: Uploads) -> None:
        self._workspace, self._uploads = workspace, uploads
        self.systems = {runnable.system.digest: runnable for runnable in (edgevidcap(captioner), peer())}
        self._jobs: dict[int, Future[None]] = {}
        self._one_at_a_time = Lock()

    def start(self, collection_id: int, system_digest: str) -> Run:
        """Or resume."""
        if system_digest not in self.systems:
            raise UserError(
                "That run's checkpoint is not the one loaded. Resume it with `edgevidcap run --checkpoint`."
            )
        run = runs.begin(self._workspace, collection_id, self.systems[system_digest].system)
        job = self._jobs[run.id] = Future()
        Thread(target=self._finish, args=(run, job), daemon=True).start()
        return run

    def resume_interrupted(self) -> None:
        for run in reversed(runs.every(self._workspace)):
            if run.waiting and not run.cancelled and run.system.digest in self.systems:
                self.start(run.collection_id, run.system.digest)

    def is_working_on(self, run: Run) -> bool:
        return run.id in self._jobs and not self._jobs[run.id].done() and not run.cancelled

    def fault(self, run: Run) -> BaseException | None:
        job = self._jobs.get(run.id)
        return job.exception() if job and job.done() else None

    def _finish(self, run: Run, job: Future[None]) -> None:
        try:
            with self._one_at_a_time:
                self._uploads.give_way()
                for _ in work(self._workspace, run, self.systems[run.system.digest]):
                    self._uploads.give_way()
            job.set_result(None)
        except Exception as error:  # the page shows it, and the run can be resumed
            log.warning("Run %s stopped: %s", run.label, error)
            job.set_exception(error)
