from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.studies.design import DECOY, HUMAN, Clip, Design, Shown, plain, plan


def clips(count, systems=2, references=("A dog runs.", "a dog runs", "a puppy plays", "a hound")):
    return [
        Clip(number, f"clip{number}", references, tuple(Shown(f"S{s}", f"words {number} {s}") for s in range(systems)))
        for number in range(count)
    ]


@given(st.integers(1, 15), st.integers(1, 20), st.integers(1, 3), st.sampled_from(["rubric", "ab"]), st.integers(0, 99))
def test_a_plan_is_seeded_balanced_and_hides_the_held_out_reference(count, wanted, systems, kind, seed):
    design = Design(kind, wanted, human=True, seed=seed)
    sample, items = plan(design, clips(count, systems))
    assert (sample, items) == plan(design, clips(count, systems)[::-1])
    assert len({clip.video_id for clip in sample}) == min(count, wanted)
    for clip in sample:
        assert clip.captions[-1].system == HUMAN
        assert clip.references and plain(clip.captions[-1].text) not in map(plain, clip.references)
    shown = Counter(tuple(caption.system for caption in item.captions) for item in items)
    assert len(items) == len(sample) * ((systems + 1) * systems // 2 if kind == "ab" else systems + 1)
    assert all(abs(times - shown[order[::-1]]) <= 1 for order, times in shown.items())


def test_another_seed_draws_other_clips():
    first, second = (plan(Design(clips=5, seed=seed), clips(50))[0] for seed in (0, 1))
    assert first != second


@pytest.mark.parametrize("kind", ["rubric", "ab"])
def test_a_control_shows_another_clips_caption(kind):
    controls = [item for item in plan(Design(kind, controls=4), clips(6))[1] if item.control]
    decoys = [(item.video_id, shown.text) for item in controls for shown in item.captions if shown.system == DECOY]
    assert len(decoys) == 4
    assert all(text.split()[1] != str(video) for video, text in decoys)


@pytest.mark.parametrize(
    ("design", "given_clips", "cause"),
    [
        (Design("ab"), clips(3, 1), "two systems"),
        (Design(human=True), clips(3, references=("A dog!", "a, dog")), "two different references"),
        (Design(controls=4), clips(3), "one a clip"),
        (Design(ratings_per_item=0), clips(3), "ratings for each"),
        (Design(clips=-1), clips(3), "at least one clip"),
    ],
)
def test_an_impossible_design_is_refused(design, given_clips, cause):
    with pytest.raises(UserError, match=cause):
        plan(design, given_clips)
