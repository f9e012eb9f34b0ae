"""Each finding, with its problem planted in clean data, and with something like it that is no problem."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pymldr
from pymldr import MLD
from pymldr.cli import main
from pymldr.report.rendering import figure
from pymldr.report.summaries import Summaries

N = 400
ROWS = np.arange(N)


def clean(seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, 4))
    Y = X + rng.normal(size=(N, 4)) > 0.3
    Y[ROWS, X.argmax(axis=1)] = True
    features = pd.DataFrame(X, columns=list("pqrs")).assign(
        colour=rng.choice(list("rgb"), N), flag=rng.integers(2, size=N)
    )
    return features.join(pd.DataFrame(Y * 1, columns=["y_a", "y_b", "y_c", "y_d"]))


def as_mld(frame):
    return MLD(frame, labels=[name for name in frame if name.startswith("y_")])


def first(mask, count):
    return (mask & (mask.cumsum() <= count)) * 1


def alone(frame, count):
    """A label whose rows have no other."""
    return frame.assign(
        **{name: frame[name] * (count <= ROWS) for name in frame if "y_" in name}, y_new=(count > ROWS) * 1
    )


def twins(frame, y_a):
    return pd.concat([frame, frame[:3].assign(y_a=y_a)], ignore_index=True)


def noisy(values, count):
    return np.where(count > ROWS, 1 - values, values)


# The kind, the problem, words of its finding, and the near miss.
CASES = [
    ("absent_labels", lambda f: f.assign(y_new=0), "No row has “y_new”", lambda f: alone(f, 1)),
    ("universal_labels", lambda f: f.assign(y_new=1), "All 400 rows have “y_new”", lambda f: f.assign(y_new=ROWS > 0)),
    ("rare_labels", lambda f: alone(f, 4), "“y_new” (4)", lambda f: alone(f, 5)),
    ("imbalance", lambda f: alone(f, 8), "“y_new” has 8 rows", lambda f: alone(f, 30)),
    ("concurrence", lambda f: f.assign(y_new=ROWS < 8), "“y_new” (8 of 8 rows)", lambda f: alone(f, 8)),
    (
        "duplicate_labels",
        lambda f: f.assign(y_new=f.y_b),
        "“y_new” as “y_b”",
        lambda f: f.assign(y_new=noisy(f.y_b, 1)),
    ),
    (
        "implied_labels",
        lambda f: f.assign(y_new=first(f.y_b == 1, 40)),
        "“y_new” with “y_b” (40 rows)",
        lambda f: f.assign(y_new=first(f.y_b == 1, 6)),
    ),
    (
        "unlabelled_rows",
        lambda f: alone(f, 20).drop(columns="y_new"),
        "20 rows have no label. That is 5%",
        lambda f: alone(f, 20),
    ),
    (
        "conflicting_rows",
        lambda f: twins(f, 1 - f.y_a),
        "6 rows have a twin with other labels",
        lambda f: twins(f, f.y_a),
    ),
    (
        "conflicting_rows",
        lambda f: twins(f.assign(p=np.nan), 1 - f.y_a).assign(id=range(N + 3)),
        "rows 1 and 401 (counting from 1). Any classifier must get at least 3 of",
        lambda f: twins(f, 1 - f.y_a).assign(note=[f"note no {n}" for n in range(N + 3)]),
    ),
    (
        "identifier_features",
        lambda f: f.assign(code=[f"T{n}" for n in ROWS]),
        "“code”",
        lambda f: f.assign(price=ROWS[::-1] * 3),
    ),
    (
        "constant_features",
        lambda f: f.assign(year=2024, kind="x"),
        "“year” and “kind”",
        lambda f: f.assign(year=np.where(ROWS, 1, np.nan)),
    ),
    (
        "leak",
        lambda f: f.assign(copy=noisy(f.y_c, 2)),
        "“copy” gives “y_c” on 398 of 400",
        lambda f: f.assign(copy=noisy(f.y_c, 40)),
    ),
    ("leak", lambda f: f.assign(copy=1 - f.y_c), "“copy” gives “y_c” on 400", lambda f: f.assign(copy=ROWS % 2)),
    (
        "leak",
        lambda f: f.assign(score=f.p - 50 * f.y_c),
        "“score” gives “y_c”",
        lambda f: f.assign(score=f.p - 2 * f.y_c),
    ),
    (
        "leak",
        lambda f: f.assign(refund=f.y_c * f.p.abs()),
        "“refund” gives “y_c”",
        lambda f: f.assign(refund=f.y_c * f.flag),
    ),
    (
        "leak",
        lambda f: f.assign(closed=f.p.where(f.y_c == 1)),
        "“closed” gives “y_c”",
        lambda f: f.assign(closed=f.p.where(f.flag == 1)),
    ),
    (
        "leak",
        lambda f: f.assign(desk=f.colour + f.y_c.astype(str)),
        "“desk” gives “y_c”",
        lambda f: f.assign(desk=pd.Categorical(ROWS * 0.9 // 1 * 2 + f.y_c)),
    ),
    (
        "missing_values",
        lambda f: f.assign(p=f.p.where(ROWS >= 10)),
        "10 values are missing. There are gaps in “p” (2.5% of the rows)",
        lambda f: f.assign(p=f.p * (ROWS >= 10)),
    ),
]


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize(("kind", "plant", "words", "near_miss"), CASES, ids=[case[0] for case in CASES])
def test_planted_and_not(kind, plant, words, near_miss, is_sparse):
    frame = clean().astype({"s": pd.SparseDtype(float, 0)} if is_sparse else {})
    mld = as_mld(plant(frame))
    finding = mld.report()[kind]
    assert words in str(finding)
    assert kind not in as_mld(near_miss(frame)).report()
    if finding.code.startswith("mld = "):  # the next step mends it
        exec(finding.code, result := {"mld": mld})
        assert kind not in result["mld"].report()


def test_no_false_alarms(emotions):
    assert [as_mld(clean(seed)).report().findings for seed in range(20)] == [[]] * 20
    assert repr(emotions.report()).endswith("Nothing stands out.")
    rng = np.random.default_rng(0)
    X, Y = sparse.random_array((3000, 2000), density=0.01, rng=rng), rng.random((3000, 300)) < 0.05
    assert MLD.from_arrays(X, Y).report().findings == []


def test_a_long_list_of_names_is_cut_and_its_code_still_works(genbase):
    finding = genbase.report()["constant_features"]
    assert len(finding.names) == (genbase.dataset.nunique() == 1).sum()
    assert f"and {len(finding.names) - 5:,} more" in finding.text
    exec(finding.code, result := {"mld": genbase})
    assert len(result["mld"].feature_names) == 1186 - len(finding.names)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_the_table_of_features_is_pandas(is_sparse):
    rng = np.random.default_rng(0)
    X = (
        rng.integers(-3, 4, (40, 30))
        * (rng.random((40, 30)) < rng.random(30))
        * np.where(rng.random((40, 30)) < 0.1, np.nan, 1)
    )
    table = Summaries(MLD.from_arrays(sparse.csr_array(X) if is_sparse else X, np.ones((40, 1)))._data).attributes
    expected = pd.DataFrame(X).agg(["nunique", "min", "median", "mean", "max"]).T
    np.testing.assert_allclose(table[["distinct", "min", "median", "mean", "max"]], expected, atol=1e-12)
    assert table["missing"].tolist() == np.isnan(X).sum(axis=0).tolist()


@pytest.mark.parametrize("rows", [0, 1])
def test_a_report_of_next_to_nothing(tickets, rows):
    report = tickets[:rows].select(features=[] if rows else None).report()
    assert ("no_rows" in report) == (not rows)
    assert report.to_html().count("<img ") == 9


def test_the_command(tmp_path, monkeypatch, capsys):
    from matplotlib import pyplot

    monkeypatch.chdir(tmp_path)
    assert main(["report", "birds"]) == main(["report", "birds", "-o", "b.json"]) == 0
    assert "294 rows have no label" in capsys.readouterr().out
    assert (tmp_path / "birds-report.html").read_text() == pymldr.load("birds").report().to_html()
    assert "unlabelled_rows" in [each["kind"] for each in json.loads((tmp_path / "b.json").read_text())["findings"]]
    assert pyplot.get_fignums() == []
    assert main(["report", "birds", "-o", "b.pdf"]) == 1


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1234.56, "1234.56"),
        (9999.6, "9999.6"),
        (2023.0, "2023"),
        (0.123456, "0.1235"),
        (1e7, "10000000"),
        (12345, "12,345"),
    ],
)
def test_numbers_keep_their_digits(value, text):
    assert figure(value) == text
