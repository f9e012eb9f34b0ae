import pytest

import pymldr
from tests.support import helpdesk_frame

# Text that a spreadsheet would take for a formula, a number or a date.
FORMULA = '=HYPERLINK("x", 1+1) '
NAMES = {"billing": "=1+1", "login": "007", "mobile": "1/2 café"}


@pytest.fixture(scope="session")
def clean():
    frame = helpdesk_frame().rename(columns={"Hours": "Decision"})
    return pymldr.MLD(frame.assign(Body=FORMULA + frame["Body"]), tags="Tags", name="helpdesk").rename_labels(NAMES)


@pytest.fixture(scope="session")
def wrong():
    """Rows, each with the tag that is flipped."""
    return {5: "007", 70: "=1+1", 130: "1/2 café", 200: "007"}


@pytest.fixture(scope="session")
def noisy(clean, wrong):
    frame = clean.dataset
    for row, tag in wrong.items():
        frame.loc[row, tag] = 1 - frame.loc[row, tag]
    return pymldr.MLD(frame, clean.label_names, name="helpdesk")


@pytest.fixture(scope="session")
def found(noisy):
    return pymldr.review(noisy)
