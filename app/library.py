"""The workflows that join the captioner and the workspace."""

from functools import lru_cache
from pathlib import Path
from threading import Lock

from app.uploads import Uploads
from core.captioner import Captioner, Watcher
from core.errors import UserError
from core.features.extract import Footage
from core.paths import feature_folder, file_digest
from core.trace import Trace
from core.video.container import check_video
from core.video.playable import plays_as_it_is, write_playable
from core.video.poster import poster
from core.what_if import WhatIf
from store import captions, videos
from store.captions import CaptionRecord
from store.videos import Video
from store.workspace import Workspace

VIDEOS_KEPT_DECODED = 6  # up to 15 MB each


class Library:
    def __init__(self, workspace: Workspace, captioner: Captioner) -> None:
        self.workspace = workspace
        self._captioner, self._original = captioner, workspace.media.required_original
        self.uploads = Uploads()
        self._conversions: dict[str, Lock] = {}
        self._playable: dict[str, Path] = {}
        self._footage = lru_cache(VIDEOS_KEPT_DECODED)(lambda digest: Footage())

    def add(self, video: Path, name: str, watch: Watcher | None = None) -> CaptionRecord:
        """Caption and keep a video, unless this checkpoint has seen the same content. A refusal keeps nothing.

        An upload from `take` is gone afterwards.
        """
        try:
            with self.uploads.in_progress():
                check_video(video)
                return self._add(video, file_digest(video), name, watch)
        finally:
            if self.workspace.media.scratch.holds(video):
                video.unlink(missing_ok=True)

    def _add(self, video: Path, digest: str, name: str, watch: Watcher | None) -> CaptionRecord:
        workspace, captioner = self.workspace, self._captioner
        if known := captions.find(workspace, digest, captioner.checkpoint_digest):
            workspace.media.keep(video, digest)  # restores a file that went missing
            return known
        trace = captioner.caption(video, footage=self._footage(digest), watch=watch)
        workspace.media.keep(video, digest)
        try:
            return captions.add(workspace, digest, name, captioner.checkpoint_digest, captioner.checkpoint_name, trace)
        except UserError:
            videos.remove_unlisted(workspace, [digest])
            raise

    def take(self, upload: str) -> Path:
        try:
            return self.workspace.media.scratch.take(Path(upload))
        except FileNotFoundError as error:
            raise UserError("The upload is no longer on the server. Upload it again.") from error

    def is_current(self, caption: CaptionRecord) -> bool:
        return caption.checkpoint_digest == self._captioner.checkpoint_digest

    def current_caption(self, video: Video) -> CaptionRecord | None:
        return captions.find(self.workspace, video.digest, self._captioner.checkpoint_digest)

    def delete(self, video: Video) -> None:
        videos.delete(self.workspace, video)
        self._footage.cache_clear()
        for features in feature_folder().glob(f"*/{video.digest}.npz"):
            features.unlink(missing_ok=True)

    def thumbnail(self, video: Video) -> Path:
        if not self.workspace.media.thumbnail(video.digest).exists():
            self.workspace.media.keep_thumbnail(poster(self._original(video.digest)), video.digest)
        return self.workspace.media.thumbnail(video.digest)

    def trace(self, caption: CaptionRecord, what_if: WhatIf, with_segment_traces: bool = False) -> Trace:
        """The stored trace, or what it would be after the changes. Nothing is stored."""
        if what_if == WhatIf():
            return (captions.whole_trace if with_segment_traces else captions.required_trace)(self.workspace, caption)
        if not self.is_current(caption):
            raise UserError(f"This caption is {caption.checkpoint_name}'s, and another checkpoint is loaded.")
        return self._captioner.caption(
            self._original(caption.video_digest), what_if, self._footage(caption.video_digest)
        )

    def playable(self, digest: str) -> Path:
        """Converted when a player first asks, so that the caption never waits for it."""
        with self._conversions.setdefault(digest, Lock()):
            if digest not in self._playable or not self._playable[digest].exists():
                self._playable[digest] = self._make_playable(digest)
            return self._playable[digest]

    def _make_playable(self, digest: str) -> Path:
        copy = self.workspace.media.playable(digest)
        if not copy.exists():
            if plays_as_it_is(original := self._original(digest)):
                return original
            with self.workspace.media.writing(copy) as partial:
                write_playable(original, partial, lambda: self._pause_conversion(digest))
        return copy

    def _pause_conversion(self, digest: str) -> None:
        self.uploads.give_way()
        self._original(digest)  # a deletion ends it
