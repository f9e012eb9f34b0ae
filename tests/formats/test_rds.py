import gzip
import random
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pymldr
from tests.core.test_measures import assert_matches_mldr
from tests.support import awkward_mlds, shared


@pytest.mark.parametrize("name", ["birds", "emotions", "genbase"])
def test_mldrs_objects_equal_the_bundled_files(name):
    from_r, from_arff = pymldr.read(shared(f"bundled/{name}.rda")), pymldr.load(name)
    assert from_r.same_structure(from_arff)
    for ours, theirs in zip(from_r.to_xy(), from_arff.to_xy(), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=3e-16)  # R reads a few decimals one bit off


@pytest.mark.parametrize("name", ["flags", "medical", "slashdot"])
def test_published_objects_match_mldr(name):
    mld = pymldr.read(shared(f"data/r/{name}.rda"))
    assert_matches_mldr(mld, name)
    assert mld.is_sparse == (name != "flags")


@given(awkward_mlds(st.characters(codec="utf-8", exclude_characters="\0")))
def test_everything_reads_back_equal(mld):
    with tempfile.TemporaryDirectory() as folder:
        mld.write(Path(folder, "x.rds"))
        assert pymldr.read(Path(folder, "x")) == mld


def test_options_of_other_formats_are_refused(tickets, tmp_path):
    tickets.write(tmp_path / "x.rds")
    with pytest.raises(ValueError, match="does not take 'label_amount'"):
        pymldr.read(tmp_path / "x.rds", label_amount=1)


@pytest.mark.filterwarnings("ignore")
def test_mangled_files_are_read_or_get_a_format_error(tickets, tmp_path):
    path, rng, refused = tmp_path / "x.rds", random.Random(0), 0
    tickets.write(path)
    original = gzip.decompress(path.read_bytes())
    for _ in range(600):
        place = rng.randrange(len(original))
        path.write_bytes(original[:place] + rng.randbytes(1) + original[place + rng.choice([1, 1, 1, 9999]) :])
        try:
            assert len(pymldr.read(path).dataset) == 5
        except pymldr.FormatError:
            refused += 1
    assert refused > 200
