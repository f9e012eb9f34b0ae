import pytest

import pymldr
from tests.support import helpdesk_frame


@pytest.fixture(scope="session")
def helpdesk():
    return pymldr.MLD(helpdesk_frame(), tags="Tags", name="helpdesk")
