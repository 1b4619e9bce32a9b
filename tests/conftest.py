import pytest


def pytest_addoption(parser):
    parser.addoption("--accept", action="store_true", help="rewrite the recorded playthroughs")
    parser.addoption("--seeds", type=int, default=1, help="seeds for each conformance case")


@pytest.fixture
def accept(request):
    return request.config.getoption("--accept")
