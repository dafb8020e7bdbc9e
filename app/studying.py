"""Starts a study on some runs."""

from collections import Counter
from collections.abc import Sequence

from core.errors import UserError
from core.studies.design import DECOY, HUMAN, Clip, Design, Shown, plan
from store import collections, references, runs, studies
from store.studies import Study
from store.workspace import Workspace


def start_study(workspace: Workspace, name: str, run_ids: Sequence[int], design: Design, instructions: str) -> Study:
    chosen = [runs.get(workspace, run_id) for run_id in sorted(set(run_ids))]
    if len({run.collection_id for run in chosen}) != 1:
        raise UserError("Choose one or more runs, all of one collection.")
    if unfinished := [run.label for run in chosen if run.waiting]:
        raise UserError(f"Let {unfinished[0]} finish first, so that the sample is of all its clips.")
    uses = Counter([HUMAN, DECOY, *(run.system.name for run in chosen)])
    systems = {
        run.system.name + f" #{run.id}" * (uses[run.system.name] > 1): runs.captioned(workspace, run.id)
        for run in chosen
    }
    members = collections.members(workspace, chosen[0].collection_id)
    texts = references.of_videos(workspace, (video.id for video in members))
    clips = [
        Clip(
            video.id,
            video.name,
            tuple(texts.get(video.id, ())),
            tuple(Shown(system, *captions[video.id]) for system, captions in systems.items()),
        )
        for video in members
        if all(video.id in captions for captions in systems.values())
    ]
    return studies.create(workspace, name, instructions, design, *plan(design, clips))
