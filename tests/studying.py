"""A collection with runs, for studies to be made of."""

import csv
import io

from store import collections, references, runs
from store.runs import System
from tests.clips import SAMPLES

SYSTEMS = ("Quokka-Net", "Wombat_2 & co")
THINGS = ("dog", "cat", "horse", "train", "piano", "river", "pizza")


def add_runs(workspace, clips, name="Clips", playable=False):
    """The runs' ids. Each caption and reference holds its clip's number."""
    digests = {f"clip{number:03}.mp4": f"{name}-{number}" for number in range(clips)}
    collections.add(workspace, name, digests)
    collection = collections.named(workspace, name)
    numbered = dict(enumerate(collections.members(workspace, collection)))
    things = {number: f"{THINGS[number % len(THINGS)]} {number}" for number in numbered}
    written = ("A {} moves.", "a {} moves", "someone films the {}", "this is {} by day")
    references.add_many(workspace, {v.id: [text.format(things[n]) for text in written] for n, v in numbered.items()})
    for video in numbered.values() if playable else ():
        workspace.media.keep(SAMPLES / "dog.mp4", video.digest)
    return [
        runs.record(
            workspace,
            collection,
            System(f"{name} {system}", system, "{}"),
            {video.id: form.format(things[number]) for number, video in numbered.items()},
        ).id
        for system, form in zip(SYSTEMS, ("a {} is shown", "The video has one {}."), strict=True)
    ]


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
