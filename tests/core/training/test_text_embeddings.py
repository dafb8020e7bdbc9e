from hypothesis import given
from hypothesis import strategies as st

from core.training.text_embeddings import passages


@given(st.integers(2, 60))
def test_half_the_passages_always_leave_a_caption_to_predict(count):
    spans = passages(["a caption"] * count)
    places = [place for span in spans for place in span]
    assert spans and len(set(places)) == len(places) and max(places) < count
    assert sum(map(len, spans[: max(1, len(spans) // 2)])) < count
