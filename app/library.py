"""The workflows that join the captioner and the workspace."""

from pathlib import Path
from threading import Lock

from core.captioner import Captioner
from core.errors import UserError
from core.paths import file_digest
from core.video.playable import plays_as_it_is, write_playable
from store import captions
from store.captions import CaptionRecord
from store.workspace import Workspace


class Library:
    def __init__(self, workspace: Workspace, captioner: Captioner) -> None:
        self.workspace = workspace
        self._captioner = captioner
        self._conversions: dict[str, Lock] = {}

    def add(self, upload: Path, name: str) -> CaptionRecord:
        """Caption and keep a video, unless this checkpoint has seen the same content. A refusal keeps nothing."""
        digest, captioner = file_digest(upload), self._captioner
        if known := captions.find(self.workspace, digest, captioner.checkpoint_digest):
            self.workspace.media.keep(upload, digest)  # restores a file that went missing
            return known
        trace = captioner.caption(upload)
        self.workspace.media.keep(upload, digest)
        return captions.add(self.workspace, digest, name, captioner.checkpoint_digest, captioner.checkpoint_name, trace)

    def playable(self, caption: CaptionRecord) -> Path:
        """Converted when a player first asks, so that the caption never waits for it."""
        digest, media = caption.video_digest, self.workspace.media
        with self._conversions.setdefault(digest, Lock()):
            if media.playable(digest).exists():
                return media.playable(digest)
            if not media.original(digest).exists():
                raise UserError("The video's file is missing from the workspace. Upload it again to restore it.")
            if plays_as_it_is(media.original(digest)):
                return media.original(digest)
            write_playable(media.original(digest), media.playable(digest))
            return media.playable(digest)
