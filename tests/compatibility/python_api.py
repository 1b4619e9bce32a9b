"""Lists the public Python API of the installed turnlog, and finds what a listing has lost.

A listing has a line for each module, for each name that the module defines, and for each member
and base of a class, indented under its owner. `=_` marks a parameter that has a default. Generated
modules list their names only, because `buf breaking` guards their fields.

To list a release, run this file with that release's Python:

    .venv/bin/python tests/compatibility/python_api.py > tests/compatibility/python_api.txt
"""

import ast
import inspect
import textwrap
from importlib import import_module
from inspect import Parameter
from pathlib import Path

PUBLIC_FOLDERS = ("domain", "clients/python", "service/turnlog/registry", "generated")
SPECIAL_METHODS = {
    "__call__", "__iter__", "__len__", "__getitem__", "__contains__", "__enter__", "__exit__",
    "__aenter__", "__aexit__", "__aiter__", "__await__",
}  # fmt: skip


# Listing


def listing():
    root = Path(import_module("turnlog.engine").__file__).parents[3]
    for folder in PUBLIC_FOLDERS:
        for path in sorted((root / folder).rglob("*.py")):
            parts = path.relative_to(root).with_suffix("").parts
            name = ".".join(parts[parts.index("turnlog") :]).removesuffix(".__init__")
            yield name
            lines = _generated_lines if folder == "generated" else _module_lines
            yield from lines(import_module(name))


def _generated_lines(module):
    names = [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and not inspect.ismodule(value)
    ]
    return _packed(sorted(names), "  ")


def _module_lines(module):
    defined = _public(_names_bound_in(ast.parse(Path(module.__file__).read_text()).body))
    ours = {name: getattr(module, name) for name in defined if hasattr(module, name)}
    callables = {
        name: value
        for name, value in ours.items()
        if getattr(value, "__module__", "") == module.__name__ and _is_code(value)
    }
    plain = dict.fromkeys([*ours, *getattr(module, "__all__", ())])
    yield from _packed([name for name in plain if name not in callables], "  ")
    for name, value in callables.items():
        yield f"  {name}{_signature_text(value)}"
        if inspect.isclass(value):
            yield from _class_lines(value)


def _class_lines(cls):
    for base in cls.__bases__:
        if base.__module__ not in ("typing", "abc") and base is not object:
            yield f"    < {base.__module__}.{base.__name__}"
    members = _own_members(cls)
    methods = [name for name in members if _is_code(getattr(cls, name, None))]
    yield from _packed([name for name in members if name not in methods], "    ")
    for name in methods:
        yield f"    {name}{_signature_text(getattr(cls, name))}"


def _own_members(cls):
    """What the class body names, and what its methods assign to `self`."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(cls)))
    except (OSError, TypeError):
        return []
    assigned = [
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and getattr(node.value, "id", "") == "self"
    ]
    return _public(
        [*_names_bound_in(tree.body[0].body), *vars(cls).get("__slots__", ()), *assigned]
    )


def _names_bound_in(statements):
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in getattr(node, "targets", None) or [node.target]:
                for name in getattr(target, "elts", [target]):
                    if isinstance(name, ast.Name):
                        yield name.id


def _public(names):
    return [name for name in dict.fromkeys(names) if name[0] != "_" or name in SPECIAL_METHODS]


def _is_code(value):
    return inspect.isclass(value) or (inspect.isroutine(value) and callable(value))


def _packed(names, indent):
    return textwrap.wrap(" ".join(names), 100, initial_indent=indent, subsequent_indent=indent)


class _Default:
    def __repr__(self):
        return "_"


def _signature_text(value):
    try:
        signature = inspect.signature(value)
    except ValueError:
        return ""
    bare = [
        Parameter(p.name, p.kind, default=p.empty if p.default is p.empty else _Default())
        for p in signature.parameters.values()
    ]
    return str(inspect.Signature(bare))


# Checking


def by_module(text):
    """The lines of a listing, under the name of their module."""
    modules = {}
    for line in text.splitlines():
        if line.startswith(" "):
            modules[next(reversed(modules))].append(line)
        else:
            modules[line] = []
    return modules


def losses(module, lines):
    """What `lines` promise that `module` no longer offers, as sentences."""
    cls = None
    for line in lines:
        is_member, text = line.startswith("    "), line.strip()
        owner = cls if is_member else module
        if owner is None:
            continue
        if text.startswith("< "):
            home, _, name = text[2:].rpartition(".")
            if getattr(import_module(home), name) not in cls.__mro__:
                yield f"{cls.__name__} is no longer a {name}"
            continue
        names, bracket, parameters = text.partition("(")
        for name in names.split():
            if not _has(owner, name):
                yield f"{owner.__name__}.{name} is gone"
            elif bracket and (fault := _call_fault(getattr(owner, name), bracket + parameters)):
                yield f"{owner.__name__}.{text} cannot be called as before: {fault}"
        if not is_member:
            cls = getattr(module, names, None)


def _has(owner, name):
    ancestors = getattr(owner, "__mro__", ())
    return hasattr(owner, name) or any(name in _own_members(cls) for cls in ancestors)


def _call_fault(function, parameters):
    """Why some call that fitted `parameters` does not fit `function`, or has another meaning."""
    old = inspect.signature(eval(f"lambda {parameters[1:-1]}: None", {"_": None})).parameters
    new = _accepted_signature(function)
    kinds = {parameter.kind for parameter in new.parameters.values()}
    fixed = []
    for parameter in old.values():
        if parameter.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            fixed.append(parameter)
        elif parameter.kind not in kinds:
            return f"it takes no {parameter}"
    for given in (fixed, [p for p in fixed if p.default is p.empty]):
        for by_name in ({Parameter.KEYWORD_ONLY}, set(type(Parameter.KEYWORD_ONLY))):
            named = {
                p.name: p.name
                for p in given
                if p.kind in by_name and p.kind != p.POSITIONAL_ONLY and p.name != "self"
            }
            try:
                bound = new.bind(*(p.name for p in given if p.name not in named), **named)
            except TypeError as error:
                return str(error)
            for name, value in bound.arguments.items():
                if isinstance(value, str) and value not in (name, "self"):
                    return f"{value} has moved"
    return None


def _accepted_signature(function):
    """A function that the table of old names has wrapped takes its old arguments too."""
    is_class = type(function) is type
    old = getattr(function.__init__ if is_class else function, "old_signature", None)
    if old is None or (is_class and type(function).__call__ is not type.__call__):
        return inspect.signature(function)
    is_bound = is_class or inspect.ismethod(function)
    return old.replace(parameters=list(old.parameters.values())[is_bound:])


if __name__ == "__main__":
    print(*listing(), sep="\n")
