"""Brings videos, references and another system's predictions into a collection. Doing it twice changes nothing."""

import hashlib
import json
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from app.scoring import refresh_scores
from core.datasets.captions import read_captions
from core.datasets.folders import named_videos
from core.datasets.ids import regroup
from core.datasets.predictions import one_caption_each
from core.errors import UserError, VideoError
from core.limits import limits, past_limit
from core.paths import file_digest
from core.video.container import check_file
from core.video.poster import poster
from store import collections, references, runs
from store.runs import System
from store.videos import remove_unlisted
from store.workspace import Workspace

VIDEOS_A_COMMIT = 100
EXAMINED_AT_ONCE = 3

Files = Sequence[tuple[str, Path]]  # each with its name in the collection


@dataclass
class Report:
    done: list[str] = field(default_factory=list)
    problems: dict[str, list[str]] = field(default_factory=dict)  # the names affected, by cause

    def note(self, cause: str, names: Iterable[str]) -> None:
        for name in names:
            self.problems.setdefault(cause, []).append(name)


def list_files(paths: Sequence[Path]) -> Files:
    files: list[tuple[str, Path]] = []
    for path in paths:
        if path.is_file():
            files.append((path.name, path))
        elif not path.exists():
            raise UserError(f"There is no file or folder {path}.")
        elif found := named_videos(path):
            files += found.items()
        else:
            raise UserError(f"There are no videos in {path}.")
    return files


def import_data(
    workspace: Workspace,
    collection: str,
    videos: Files,
    references_file: Path | None = None,
    predictions_file: Path | None = None,
    system: str = "",
    progress: Callable[[Files], Iterable[tuple[str, Path]]] = iter,
) -> Report:
    collection, report = collections.checked_name(collection, "Give the collection a name"), Report()
    if not (videos or references_file or predictions_file):
        raise UserError("There is nothing to import: give videos, references or predictions.")
    if len(videos) > limits().imported_videos:
        raise UserError(f"{len(videos):,} files are more than {past_limit('imported_videos')}.")
    # Read first: a mistake in these should not wait for the videos.
    truths, predicted = (read_captions(file) if file else {} for file in (references_file, predictions_file))
    if videos:
        _import_videos(workspace, collection, progress(videos), report)
    if truths or predicted:
        collection_id = collections.named(workspace, collection)
        members = {video.name: video.id for video in collections.members(workspace, collection_id)}
        if truths:
            _import_references(workspace, _by_member(truths, members, "References", report), members, report)
        if predictions_file:
            texts = one_caption_each(_by_member(predicted, members, "Predictions", report), predictions_file)
            name = collections.checked_name(system or predictions_file.stem, "Give the system a name")
            _import_predictions(
                workspace, collection_id, {members[clip]: text for clip, text in texts.items()}, name, report
            )
        refresh_scores(workspace)
    return report


def _import_videos(workspace: Workspace, collection: str, files: Iterable[tuple[str, Path]], report: Report) -> None:
    present = collections.members(workspace, collections.find(workspace, collection))
    digests, names = {video.name: video.digest for video in present}, {video.digest: video.name for video in present}
    new: dict[str, str] = {}
    try:
        for name, path, examined in _examine_all(workspace, files):
            try:
                digest, picture = examined.result()
                if names.get(digest, name) != name:
                    report.note("Duplicates, left out", [f"{name} (the same as {names[digest]})"])
                elif digests.get(name, digest) != digest:
                    report.note("Left out, as another video has the name", [name])
                else:
                    workspace.media.keep(path, digest)
                    if picture:
                        workspace.media.keep_thumbnail(picture, digest)
                    new[name], digests[name], names[digest] = digest, digest, name
            except VideoError as error:
                report.note("Unreadable", [f"{name} ({error})"])
            if len(new) == VIDEOS_A_COMMIT:
                _commit(workspace, collection, new)
    finally:  # after Ctrl+C or a full disk, what was copied is listed
        _commit(workspace, collection, new)
    report.done.append(f"Videos: {len(digests) - len(present)} added, {len(digests)} in {collection}.")


def _examine_all(
    workspace: Workspace, files: Iterable[tuple[str, Path]]
) -> Iterator[tuple[str, Path, Future[tuple[str, bytes]]]]:
    """In order, with the next few under way on other cores."""
    coming: deque[tuple[str, Path, Future[tuple[str, bytes]]]] = deque()
    with ThreadPoolExecutor(EXAMINED_AT_ONCE) as pool:
        for name, path in files:
            coming.append((name, path, pool.submit(_examine, workspace, path)))
            if len(coming) > EXAMINED_AT_ONCE:
                yield coming.popleft()
        yield from coming


def _examine(workspace: Workspace, path: Path) -> tuple[str, bytes]:
    """Its digest, and its thumbnail unless the workspace has one."""
    try:
        check_file(path)
        digest = file_digest(path)
    except OSError as error:
        raise VideoError(f"The file cannot be read: {error.strerror}.") from error
    return digest, b"" if workspace.media.thumbnail(digest).exists() else poster(path)


def _commit(workspace: Workspace, collection: str, new: dict[str, str]) -> None:
    try:
        if new:
            collections.add(workspace, collection, new)
    except UserError:
        remove_unlisted(workspace, new.values())
        raise
    finally:
        new.clear()


def _by_member(
    captions: Mapping[str, list[str]], members: Mapping[str, int], kind: str, report: Report
) -> dict[str, list[str]]:
    found, unmatched = regroup(captions, members)
    report.note(f"{kind} of no video in the collection", sorted(unmatched))
    report.note(f"Videos without {kind.lower()} in the file", sorted(members.keys() - found.keys()))
    return found


def _import_references(
    workspace: Workspace, found: Mapping[str, list[str]], members: Mapping[str, int], report: Report
) -> None:
    accepted = {}
    for name, texts in found.items():
        try:
            accepted[members[name]] = references.sentences(texts)
        except UserError as error:
            report.note("References left out", [f"{name} ({error if texts else 'They are all empty.'})"])
    repeating = [name for name, texts in found.items() if max(Counter(texts).values(), default=0) > 1]
    report.note("Videos with a repeated reference (kept, as in published scores)", repeating)
    added = references.add_many(workspace, accepted)
    report.done.append(f"References: {added} added, {sum(map(len, accepted.values())) - added} already there.")


def _import_predictions(
    workspace: Workspace, collection_id: int, texts: dict[int, str], name: str, report: Report
) -> None:
    if not texts:
        report.done.append("Predictions: none names a video of the collection.")
        return
    digest = hashlib.sha256(json.dumps([name, sorted(texts.items())]).encode()).hexdigest()
    run = runs.record(workspace, collection_id, System(digest, name, json.dumps({"imported": True})), texts)
    report.done.append(f"Predictions: {run.captioned} are run {run.label}.")
