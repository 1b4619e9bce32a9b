"""Which numbered rules have no test."""

import ast
from pathlib import Path

from turnlog.engine.rulebook import Rulebook


def untested_rules(rulebook: Rulebook, folder: Path) -> list[str]:
    """The rules that no test below `folder` claims with `@pytest.mark.rules("ID", ...)`."""
    claimed = {
        argument.value
        for path in folder.rglob("test_*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("mark.rules")
        for argument in node.args
        if isinstance(argument, ast.Constant)
    }
    return [rule for rule in rulebook.rules if rule not in claimed]
