"""The texts that people really write, from the outside."""

import math
import unicodedata

import pytest
from support.samples import METHODS, TICKETS, help_desk

from textcat_index import Document, Index, InputError, LimitError, UsageError


@pytest.fixture
def index():
    with help_desk() as index:
        yield index


def assert_finite(prediction):
    assert prediction.scores
    assert all(map(math.isfinite, prediction.scores.values()))


def test_texts_without_words_are_stored_and_counted_in_a_notice(index, caplog):
    assert index.add_many([("?!", "noise"), ("", "noise"), ("  \n", "bug")]).added == 3
    assert "3 documents" in caplog.text
    assert index.labels()["noise"] == 2
    for method in METHODS:
        assert_finite(index.classify("my parcel", method=method, explain=True))
    assert index.describe_labels()[2].tightness == 0
    index.drop_label("noise")
    index.check()


@pytest.mark.parametrize("method", METHODS)
def test_a_query_that_shares_nothing_gets_a_row_with_a_reason(index, method):
    answers = list(index.classify_many(["", "zzqqj", "parcel", "?!", {}], method=method, explain=True))
    assert [answer.label for answer in answers] == [None, None, "shipping", None, None]
    for answer in answers[:2] + answers[3:]:
        assert (answer.reason, answer.labels, answer.confidence) == ("no_known_terms", (), None)
    assert index.search("zzqqj") == index.search("") == []


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("我想退款", "退款"),
        ("返金してください", "返金"),
        ("パスワードを忘れた", "ワード"),
        ("ฉันต้องการคืนเงิน", "คืนเงิน"),
        ("ខ្ញុំចង់បានប្រាក់", "ប្រាក់"),
        ("ຂ້ອຍຕ້ອງການເງິນ", "ເງິນ"),
        ("ငွေပြန်လိုချင်တယ်", "ငွေ"),
    ],
)
def test_a_word_inside_an_unspaced_text_is_found(index, text, part):
    id = index.add(text, "refund")
    assert [hit.id for hit in index.search(part)] == [id]
    assert index.classify(part).label == "refund"


def test_unspaced_scripts_become_characters_and_pairs(index):
    assert sorted(index.tokens("我想退。iPhone款")) == sorted(
        ["我", "想", "退", "我想", "想退", "iphon", "款"]
    )


@pytest.mark.parametrize("word", ["किताब", "புத்தகம்", "كِتَاب", "книга", "환불"])
def test_marks_do_not_cut_a_word(index, word):
    assert len(index.tokens(word)) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Müller", unicodedata.normalize("NFD", "Müller")),
        ("ＡＢＣ", "abc"),
        ("İZMİR", "izmir"),
        ("Straße", "STRASSE"),
        ("ΟΔΟΣ", "οδος"),
        ("ﬁle", "file"),
        ("re\u00adfund", "refund"),
        ("it’s late", "it's late"),
        ("❤\ufe0f", "❤"),
        ("Charged cards", "charging card"),
    ],
)
def test_two_spellings_give_the_same_terms(index, one, other):
    assert index.tokens(one) == index.tokens(other) != []


def test_emoji_are_terms(index):
    assert index.tokens("😡😡 ok👍🇫🇷🇩🇪") == ["😡", "😡", "ok", "👍", "🇫🇷", "🇩🇪"]
    index.add_many([("😡🔥", "angry"), ("👍", "glad")])
    assert {index.classify("😡", method=method).label for method in METHODS if method != "bayes"} == {"angry"}


def test_a_huge_word_a_nul_and_a_lone_surrogate_do_not_stop_an_import(index):
    texts = {"long": "z" * 3000, "nul": "before\0beyond", "half": "broken \ud83d smile"}
    index.add_many((text, "odd", id) for id, text in texts.items())
    assert [index.get(id).text for id in texts] == [texts["long"], texts["nul"], "broken \ufffd smile"]
    assert [index.search(text)[0].id for text in texts.values()] == list(texts)
    assert index.add_many((text, "odd", id) for id, text in texts.items()).unchanged == 3
    index.optimize()
    index.check()


@pytest.mark.parametrize("method", METHODS)
def test_thousands_of_copies_of_a_word_give_finite_scores(index, method):
    index.add("parcel " * 2000, "shipping")
    answer = index.classify("parcel " * 2000, method=method)
    assert_finite(answer)
    assert answer.label == "shipping"


def test_a_mapping_of_counts_is_used_unanalysed(index):
    index.add({"Running Shoes": 2, "never": 0, 'a"b\\': 1.0}, "sport", id="m")
    assert index.term_counts("m") == index.get("m").text == {"Running Shoes": 2, 'a"b\\': 1}
    assert index.classify({"Running Shoes": 1}).label == "sport"
    assert [posting.count for posting in index.postings("Running Shoes")] == [2]
    assert index.search("Running Shoes") == []


@pytest.mark.parametrize(
    "text", [None, 7, b"bytes", {"a": 0.37}, {"a": -2}, {"a": math.nan}, {"a": "1"}, {3: 1}]
)
def test_what_is_no_text_is_refused(index, text):
    for call in (lambda: index.add(text, "x"), lambda: index.classify(text), lambda: index.search(text)):
        with pytest.raises(InputError):
            call()
    assert len(index) == len(TICKETS)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: ("a" * (2**24 + 1), "x"), "16 MB"),
        (lambda: ("é" * (2**23 + 1), "x"), "16 MB"),
        (lambda: ("a", "x" * 1001), "1,000"),
        (lambda: ("a", "x", "i" * 1001), "1,000"),
        (lambda: ({"a": 2**31}, "x"), "2,147,483,647"),
    ],
)
def test_past_a_limit_the_refusal_names_it(index, make, limit):
    with pytest.raises(LimitError, match=limit):
        index.add_many([("fine", "x"), make()])
    assert len(index) == len(TICKETS)


def test_up_to_a_limit_is_accepted(index):
    assert len(Document("a" * 2**24, "x").text) == 2**24
    index.add("word", "x" * 1000, id="i" * 1000)
    assert index.get("i" * 1000).label == "x" * 1000


@pytest.mark.parametrize(
    ("settings", "text", "terms"),
    [
        ({}, "the generously dying", ["the", "generous", "die"]),
        ({"stemmer": "porter"}, "the generously dying", ["the", "gener", "dy"]),
        ({"stemmer": "none"}, "the generously dying", ["the", "generously", "dying"]),
        ({"stop_words": "en"}, "The bill is free", ["bill", "free"]),
        ({"stop_words": ["Cards"]}, "cards card", ["card"]),
        ({"language": "German", "stop_words": "de"}, "die Häuser", ["haus"]),
    ],
)
def test_queries_are_analysed_as_the_file_says(tmp_path, settings, text, terms):
    Index(tmp_path / "a.db", **settings).close()
    with Index(tmp_path / "a.db") as index:
        assert index.tokens(text) == terms


def test_a_file_of_stop_words_is_copied_into_the_index(tmp_path):
    (tmp_path / "stop.txt").write_text("# greetings\nHello\r\ndear\n", "utf-8-sig")
    Index(tmp_path / "a.db", stop_words=tmp_path / "stop.txt").close()
    (tmp_path / "stop.txt").unlink()
    with Index(tmp_path / "a.db") as index:
        assert index.tokens("hello dear greetings") == ["greet"]


@pytest.mark.parametrize("language", ["zh", "th", "ja", "tr", "el", "hi", "ar"])
def test_settings_create_a_like_index(language):
    with Index(":memory:", stop_words=language) as index, Index(":memory:", **index.settings) as like:
        assert like.settings == index.settings


@pytest.mark.parametrize(
    "settings",
    [
        {"language": "klingon"},
        {"stemmer": "lancaster"},
        {"stemmer": "porter", "language": "fr"},
        {"stop_words": "no-such-list.txt"},
        {"stop_words": True},
        {"stop_words": ["a", None]},
        {"timeout": None},
        {"timeout": -5},
        {"timeout": math.nan},
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_and_leaves_no_file(tmp_path, settings):
    with pytest.raises(UsageError):
        Index(tmp_path / "a.db", **settings)
    assert not list(tmp_path.iterdir())
