"""Keeps programs written against an earlier release working, by the table of old names."""

import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from inspect import isfunction, signature
from types import ModuleType
from typing import Any, TypeVar

from turnlog.old_names.table import ARGUMENTS, ATTRIBUTES, MODULES, NAMES, STATIC_METHODS

C = TypeVar("C", bound=type)

_OLD_ARGUMENTS = {new: old for old, new in ARGUMENTS.items()}


class _OldModules(MetaPathFinder, Loader):
    """Makes a module at an old path, with the very classes and constants of the new one."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MODULES else None

    def exec_module(self, module: ModuleType) -> None:
        current = import_module(MODULES[module.__name__])
        offered = {
            name: _with_old_arguments(value)
            for name, value in vars(current).items()
            if not name.startswith("__")
        }
        renamed = {old: offered[new] for old, new in NAMES.items() if new in offered}
        vars(module).update(offered | renamed, __doc__=current.__doc__)


sys.meta_path.append(_OldModules())


def keep_old_submodules(package: str) -> None:
    """Let `package.old_module` be read as an attribute, with no import of its own.

    A package that has taken an old module's path also offers that module's classes.
    """

    def old_attribute(name: str) -> object:
        if f"{package}.{name}" in MODULES:
            return import_module(f"{package}.{name}")
        if package in MODULES and name[:1].isupper():
            return getattr(import_module(MODULES[package]), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    vars(sys.modules[package])["__getattr__"] = old_attribute


def keeps_old_names(cls: C) -> C:
    """Give a class its old attributes, and let its methods take their old arguments."""
    for name, member in list(vars(cls).items()):
        if isinstance(member, classmethod):
            setattr(cls, name, classmethod(_with_old_arguments(member.__func__)))
        elif isfunction(member):
            setattr(cls, name, _with_old_arguments(member))
    for old, new in ATTRIBUTES[cls.__name__].items():
        setattr(cls, old, _alias_of(new))
    return cls


def keeps_static_methods(cls: C) -> C:
    """Let the methods that were static be called on the class, with no instance."""
    for name in STATIC_METHODS[cls.__module__.removeprefix("turnlog.games.")].split():
        setattr(cls, name, _OnceStatic(cls, getattr(cls, name)))
    return cls


class _OnceStatic:
    def __init__(self, cls: type, method: Any) -> None:
        @wraps(method)
        def on_class(*args: Any, **kwargs: Any) -> Any:
            has_instance = args and isinstance(args[0], cls)
            return method(*args, **kwargs) if has_instance else method(cls(), *args, **kwargs)

        vars(on_class)["old_signature"] = signature(method.__get__(cls))
        self._method, self._on_class = method, on_class

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self._on_class if instance is None else self._method.__get__(instance)


def _alias_of(name: str) -> property:
    return property(lambda self: getattr(self, name), lambda self, to: setattr(self, name, to))


def _with_old_arguments(function: Any) -> Callable[..., Any] | Any:
    """Anything but a function with a renamed argument is returned as it is."""
    if not isfunction(function):
        return function
    current = signature(function)
    renamed = {_OLD_ARGUMENTS[new]: new for new in current.parameters if new in _OLD_ARGUMENTS}
    if not renamed:
        return function

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if not kwargs:
            return function(*args)
        return function(*args, **{renamed.get(name, name): kwargs[name] for name in kwargs})

    old = [p.replace(name=_OLD_ARGUMENTS.get(p.name, p.name)) for p in current.parameters.values()]
    vars(call)["old_signature"] = current.replace(parameters=old)
    return call
