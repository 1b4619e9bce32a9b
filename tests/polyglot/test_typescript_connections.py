import shutil

import pytest

from tests.polyglot.projects import PROGRAMS
from tests.polyglot.toolchains import BUILD_SECONDS, shell

pytestmark = pytest.mark.timeout(BUILD_SECONDS)


def test_a_call_is_answered_while_the_server_closes_an_idle_connection(example, tmp_path):
    project = example("typescript")
    shutil.copytree(project.folder, tmp_path, symlinks=True, dirs_exist_ok=True)
    shutil.copyfile(PROGRAMS / "goaway.mts", tmp_path / "main.mts")

    assert shell(f"{project.build}\n{project.run}", tmp_path).strip() == "24"
