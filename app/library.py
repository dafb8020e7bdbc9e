"""The workflows that join the captioner and the workspace."""

from functools import lru_cache
from pathlib import Path
from threading import Lock

from app.uploads import Uploads
from core.captioner import Captioner
from core.errors import UserError
from core.features.extract import Footage
from core.paths import file_digest
from core.trace import Trace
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
        self._captioner = captioner
        self.uploads = Uploads()
        self._conversions: dict[str, Lock] = {}
        self._playable: dict[str, Path] = {}
        self._footage = lru_cache(VIDEOS_KEPT_DECODED)(lambda digest: Footage())

    def add(self, upload: Path, name: str) -> CaptionRecord:
        """Caption and keep a video, unless this checkpoint has seen the same content. A refusal keeps nothing."""
        digest, captioner = file_digest(upload), self._captioner
        if known := captions.find(self.workspace, digest, captioner.checkpoint_digest):
            self.workspace.media.keep(upload, digest)  # restores a file that went missing
            return known
        with self.uploads.in_progress():
            trace = captioner.caption(upload, footage=self._footage(digest))
        self.workspace.media.keep(upload, digest)
        return captions.add(self.workspace, digest, name, captioner.checkpoint_digest, captioner.checkpoint_name, trace)

    def is_current(self, caption: CaptionRecord) -> bool:
        return caption.checkpoint_digest == self._captioner.checkpoint_digest

    def caption_stored(self, video: Video) -> CaptionRecord:
        """This checkpoint's caption of a video that is already here."""
        known = captions.find(self.workspace, video.digest, self._captioner.checkpoint_digest)
        return known or self.add(self._original(video.digest), video.name)

    def delete(self, video: Video) -> None:
        videos.delete(self.workspace, video)
        self._footage.cache_clear()

    def thumbnail(self, video: Video) -> Path:
        if not self.workspace.media.thumbnail(video.digest).exists():
            self.workspace.media.keep_thumbnail(poster(self._original(video.digest)), video.digest)
        return self.workspace.media.thumbnail(video.digest)

    def trace(self, caption: CaptionRecord, what_if: WhatIf) -> Trace:
        """The stored trace, or what it would be after the changes. Nothing is stored."""
        if what_if == WhatIf():
            return captions.required_trace(self.workspace, caption)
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
            write_playable(original, copy)
        return copy

    def _original(self, digest: str) -> Path:
        original = self.workspace.media.original(digest)
        if not original.exists():
            raise UserError("The video's file is missing from the workspace. Upload it again to restore it.")
        return original
