import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.datasets.captions import read_captions
from core.datasets.ids import match_ids
from core.errors import UserError

EXPECTED = {"v1": ["a dog runs", "a café, at night"], "v2": ["a cat"]}
PAIRS = [(video, caption) for video, captions in EXPECTED.items() for caption in captions]
FILES = {
    "msrvtt": json.dumps(
        {"info": {}, "videos": [], "sentences": [{"video_id": v, "caption": c, "sen_id": 0} for v, c in PAIRS]}
    ),
    "coco": json.dumps({"images": [], "annotations": [{"id": 9, "image_id": v, "caption": c} for v, c in PAIRS]}),
    "results": json.dumps([{"image_id": v, "caption": c} for v, c in PAIRS], indent=2),
    "commented": f"// exported today\n{json.dumps(EXPECTED)}",
    "mapping": json.dumps(EXPECTED),
    "lines": "\n\n".join(json.dumps({"Video ID": v, "captions": c}) for v, c in EXPECTED.items()),
    "tsv": "v1\ta dog runs\nv1\ta café, at night\n\nv2\ta cat",
    "csv": 'Caption,Video ID\r\na dog runs,v1\r\n"a café, at night",v1\r\n,\r\na cat,v2\r\n',
    "titled": "My study;;\n\nvideo;caption;notes\nv1;a dog runs;\nv1;a café, at night;dark\nv2;a cat;\n",
    "wide": "id\tcaption 1\tcaption 2\nv1\ta dog runs\ta café, at night\nv2\ta cat\t\n",
    "bare csv": "v1,a dog runs\nv1,a café, at night\nv2,a cat\n",
    "msvd": "# Collected in 2010\n\nv1 a dog runs\nv1 a café, at night\nv2 a cat\n",
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("captions") / "captions"

    def write_and_read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_captions(path)

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("layout", FILES)
def test_every_layout_gives_the_same_captions(read, layout, encoding):
    assert read(FILES[layout], encoding) == EXPECTED


def test_an_unclosed_quotation_mark_in_a_tsv_swallows_nothing(read):
    assert read('v1\t"stop sign\nv2\ta sign says "go"\n') == {"v1": ["stop sign"], "v2": ['a sign says "go"']}


@given(
    st.dictionaries(st.from_regex(r"clip[0-9]{1,3}", fullmatch=True), st.text("ab ,;|\"'\n", max_size=12), min_size=1),
    st.sampled_from("\t,;"),
)
def test_whatever_a_spreadsheet_writes_is_read_back(read, captions, separator):
    saved = io.StringIO()
    rows = [(video, f"{text} word") for video, text in captions.items()]
    csv.writer(saved, delimiter=separator).writerows([("video_id", "caption"), *rows])
    assert read(saved.getvalue()) == {video: [" ".join(text.split())] for video, text in rows}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no captions"),
        ('{"video": "v1"}\n{"video": "v2", "caption": "a cat"}', "needs a video_id and a caption"),
        ("a dog runs\tv1\n", "before the ids"),
        ('{"v1": ["a dog"', "line 1 is not valid JSON"),
        ('{"v1": "a dog", "v1": "a cat"}', "appears twice"),
        ('[{"caption": "a dog"}]', "needs a video_id"),
        ("video,caption\nv1,a dog, running\n", "line 2 has more cells"),
        ('video,caption\nv1,"a dog\nv2,a cat\n', "quotation mark"),
        ("video,caption\n,a dog\n", "line 2 needs a video id"),
        ("video,prediction,reference\nv1,a dog,a cat\n", "could be in any of"),
        ("PK\3\4\0\0\0\0binary", "not text"),
    ],
)
def test_a_broken_or_ambiguous_file_names_the_cause(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_ids_match_across_spellings():
    known = ["video7010", "Beach.mp4", "cat1", "a.b"]
    wanted = ["7010", "clips/video7010.MP4", "C:\\clips\\beach.avi", "dog1", "a"]
    assert match_ids(wanted, known) == dict(zip(wanted, ["video7010", "video7010", "Beach.mp4"], strict=False))


def test_an_id_that_could_mean_two_clips_is_refused():
    with pytest.raises(UserError, match="could mean"):
        match_ids(["7"], ["cat7", "dog7"])


def test_msvds_corpus_gives_english_captions_by_clip(tmp_path):
    (tmp_path / "video_corpus.csv").write_text(
        "VideoID,Start,End,WorkerID,Source,AnnotationTime,Language,Description\n"
        "abc,3,9,1,clean,20,English,A bird bathes.\nabc,3,9,2,clean,20,German,Ein Vogel badet.\n"
        "abc,40,45,1,clean,20,English,It flies.\n"
    )
    assert read_captions(tmp_path / "video_corpus.csv") == {"abc_3_9": ["A bird bathes."], "abc_40_45": ["It flies."]}


def test_padding_and_half_an_emoji_are_dropped(tmp_path):
    (tmp_path / "captions.json").write_text(r'{"clip": ["a dog\u0000", "a cat \ud83d"]}')
    assert read_captions(tmp_path / "captions.json") == {"clip": ["a dog", "a cat"]}
