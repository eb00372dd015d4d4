import pytest

from tests.support.runs import small_suite
from tests.support.saved_runs import SavedRuns


@pytest.fixture(scope="session")
def tasks(tmp_path_factory):
    return small_suite(tmp_path_factory.mktemp("suite"))


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    return SavedRuns(tmp_path_factory.getbasetemp())
