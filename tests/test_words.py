import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from pymldr.encoding.words import Words


def kinds(words, X):
    sizes = np.cumsum([len(words.words_.terms), len(words.pairs_.terms)])
    return np.split(X.toarray(), sizes, axis=1)


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_it_is_scikit_learns_tf_idf(seed):
    rng = np.random.default_rng(seed)
    known = ["".join(rng.choice(list("abcd"), rng.integers(2, 9))) for _ in range(60)]
    texts = [" ".join(rng.choice(known[: 50 if row < 80 else 60], rng.integers(0, 12))) for row in range(100)]
    words = Words().fit(texts[:80])
    options = [
        {"min_df": 2},
        {"ngram_range": (2, 2), "min_df": 2},
        {"analyzer": "char_wb", "ngram_range": (4, 4), "min_df": 2},
    ]
    for ours, own in zip(kinds(words, words.transform(texts)), options, strict=True):
        theirs = TfidfVectorizer(sublinear_tf=True, **own).fit(texts[:80]).transform(texts).toarray()
        assert ours.shape == theirs.shape
        np.testing.assert_allclose(unit(ours) @ unit(ours).T, theirs @ theirs.T, atol=1e-6)
        np.testing.assert_allclose(np.sort(unit(ours)), np.sort(theirs), atol=1e-6)  # digests stand elsewhere


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Refund, PLEASE!", {"refund", "please", "!", "refund please"}),
        ("ＵＳＢ３ cable", {"usb3", "cable"}),
        ("我要退款。", {"退", "款", "退 款"}),
        ("パスワード忘れた", {"パ ス", "忘 れ"}),
        ("Café cafe\u0301", {"café café"}),
        ("ลืมรหัส", {"ร ห"}),
        ("हिन्दी भाषा", {"हिन्दी", "भाषा"}),
        ("great😍 c++", {"great", "😍", "+ +"}),
    ],
)
def test_what_a_word_is(text, expected):
    assert expected <= set(Words().fit([text, f"{text} more"]).get_feature_names_out())


@pytest.mark.parametrize(
    ("known", "new"), [("invoice", "invoices"), ("환불을", "환불이"), ("réservation", "reservation")]
)
def test_an_unseen_form_is_like_the_word(known, new):
    X = Words().fit([known, "other"] * 5).transform([known, "other", new]).toarray()
    assert X[2] @ X[0] > 0.1
    assert X[2] @ X[1] == 0


def test_a_row_does_not_depend_on_the_others():
    texts = ["one two", "two one", "", " ", "one", "two", "x" * 100_000, "one two \ud83d"]
    words = Words().fit(texts * 5)
    together = words.transform(texts).toarray()
    np.testing.assert_array_equal(np.vstack([words.transform([each]).toarray() for each in texts]), together)
    assert not together[2:4].any()


def test_what_only_one_text_has_is_not_readable_unless_it_is_a_stock_answer():
    texts = ["ask zebulon now", "ask again now"] * 4 + ["too expensive"] * 5
    words = Words().fit(texts)
    assert [term for term in words.words_.terms if term[0] != "#"] == ["ask", "expensive", "now", "too"]
    assert not [term for term in words.get_feature_names_out() if "ebul" in term]
    assert words.transform(["zebulon", "again", "zebedee"]).sum(axis=1).astype(bool).tolist() == [True, True, False]
    assert not len(words.pairs_.terms)
