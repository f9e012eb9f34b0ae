import pytest

import pymldr
from tests.support import helpdesk_frame


@pytest.fixture(scope="session")
def helpdesk():
    return pymldr.MLD(helpdesk_frame(), tags="Tags", name="helpdesk")


@pytest.fixture(scope="session")
def helpdesk_model(helpdesk):
    return pymldr.train(helpdesk)


@pytest.fixture(scope="session")
def text_model(helpdesk):
    return pymldr.train(helpdesk.drop(features=["Team", "Opened", "Hours"], labels=["weekend", "mobile"]))
