import pytest

from tests.polyglot import projects
from tests.polyglot.toolchains import BUILD_SECONDS, shell

pytestmark = pytest.mark.timeout(BUILD_SECONDS)


def test_a_call_is_answered_while_the_server_closes_an_idle_connection(example, tmp_path):
    project = projects.driver("typescript", example("typescript"), tmp_path, "goaway.mts")

    assert shell(project.run, project.folder).strip() == "24"
