"""Tables of rows that have no labels yet."""

import numpy as np
import pandas as pd
import pytest

import pymldr
from pymldr.encoding import predict_labels

HEAD = "zip;size;floor;paid;price;day;note"
ROWS = [
    "01067;1.50;1;yes;1.204,5;31.01.2024;the parcel is very late again",
    "10115;XL;2;no;87;02.03.2024;I was charged twice for it",
    "10115;1.50;2;yes;3,5;04.05.2024;12345",
]


@pytest.fixture
def tagged(tmp_path):
    (tmp_path / "old.csv").write_text(
        "\n".join([f"{HEAD};tags", *(f"{row};{tag}" for row, tag in zip(ROWS, "aba", strict=True))])
    )
    return pymldr.read(
        tmp_path / "old.csv", tags="tags", types={"size": "category", "floor": "category", "note": "text"}
    )


@pytest.mark.parametrize("row", [ROWS[2], "10115; 1.50 ;2.0;YES;3,50 €;2024-05-04;12345"])
def test_a_new_row_is_encoded_as_it_was_among_the_tagged(tagged, tmp_path, row):
    (tmp_path / "new.csv").write_text(f"Export of May\n\n{HEAD};tags\n{row};\n", encoding="cp1252")
    new = pymldr.read_rows(tmp_path / "new.csv", like=tagged, dayfirst=True, encoding="cp1252")
    encoder = tagged.encoder(drop=[]).fit(tagged)
    assert list(new) == [*HEAD.split(";"), "tags"]
    np.testing.assert_array_equal(encoder.transform(new).toarray(), encoder.transform(tagged).toarray()[[2]])


def test_empty_columns_are_missing_values(tagged, tmp_path):
    (tmp_path / "new.csv").write_text(f"{HEAD}\n;;;;;;just a note\n")
    new = pymldr.read_rows(tmp_path / "new.csv", like=tagged)
    assert new.iloc[0].isna().tolist() == [True] * 6 + [False]
    assert np.isfinite(tagged.encoder().fit(tagged).transform(new).toarray()).all()


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_every_kind_of_table(tmp_path, suffix):
    frame, path = pd.DataFrame({"zip": ["01067", "10115"], "price": [1.5, np.nan]}), tmp_path / f"new.{suffix}"
    {
        "csv": lambda: frame.to_csv(path),
        "tsv": lambda: frame.to_csv(path, sep="\t"),
        "xlsx": lambda: frame.to_excel(path),
        "jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        "parquet": lambda: frame.to_parquet(path),
    }[suffix]()
    pd.testing.assert_frame_equal(pymldr.read_rows(path).astype({"zip": object}), frame.astype({"zip": object}))


def test_errors_say_what_to_do(tagged, tmp_path):
    (tmp_path / "new.csv").write_text(f"{HEAD};tags\n{ROWS[0]};\n{ROWS[1].replace('87', 'free')};\n")
    with pytest.raises(pymldr.FormatError, match="line 3, attribute 'price': 'free' is not a number"):
        pymldr.read_rows(tmp_path / "new.csv", like=tagged)
    with pytest.raises(pymldr.FormatError, match="read_rows"):
        pymldr.read(tmp_path / "new.csv", tags="tags")
    with pytest.raises(TypeError, match="read_rows"):
        predict_labels(None, tmp_path / "new.csv")
    tagged.write(tmp_path / "old.arff")
    with pytest.raises(ValueError, match="use read"):
        pymldr.read_rows(tmp_path / "old.arff")
