"""The signing client makes no calls itself. Each step yields a request and is sent the response, or
has the error thrown in, so the blocking client and the asyncio one share it."""

from collections.abc import Generator
from typing import Any, TypeVar

T = TypeVar("T")
Steps = Generator[Any, Any, T]


def advance(steps: Steps[T], answer: Any) -> tuple[bool, Any]:
    """Give the steps a response or an error. Returns (False, a request) or (True, the result)."""
    try:
        return False, steps.throw(answer) if isinstance(answer, Exception) else steps.send(answer)
    except StopIteration as stop:
        return True, stop.value
