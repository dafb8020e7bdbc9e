"""Captions uploads in the background, so that a long video goes on whatever the browser does."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from threading import BoundedSemaphore, Lock, Thread
from uuid import uuid4

from app.library import Library
from core.captioner import Progress
from core.errors import UserError
from store.captions import CaptionRecord

AT_ONCE = 4  # the rest wait, so that memory stays bounded
FINISHED_KEPT = 100  # for pages that have yet to ask


@dataclass
class Job:
    name: str
    id: str = field(default_factory=lambda: uuid4().hex)
    progress: Progress = field(default_factory=Progress)
    cancelled: bool = False
    result: Future[CaptionRecord] = field(default_factory=Future)

    def watch(self, progress: Progress) -> None:
        if self.cancelled:
            raise UserError("It was cancelled.")
        self.progress = progress


class Jobs:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._jobs: dict[str, Job] = {}
        self._listing, self._slots = Lock(), BoundedSemaphore(AT_ONCE)

    def start(self, video: Path, name: str) -> Job:
        job = Job(name)
        with self._listing:
            for old in [old for old in self._jobs.values() if old.result.done()][:-FINISHED_KEPT]:
                del self._jobs[old.id]
            self._jobs[job.id] = job
        Thread(target=self._work, args=(job, video), daemon=True).start()
        return job

    def find(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def running(self) -> list[Job]:
        with self._listing:
            return [job for job in self._jobs.values() if not job.result.done()]

    def _work(self, job: Job, video: Path) -> None:
        try:
            with self._slots:
                caption = self._library.add(video, job.name, job.watch)
            job.result.set_result(caption)
        except UserError as error:
            job.result.set_exception(UserError(str(error)))  # its traceback would keep the frames in memory
        except Exception as error:  # raised again for the page that asks
            job.result.set_exception(error)
        job.progress = Progress()  # it holds every segment's trace
