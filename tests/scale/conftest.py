"""These tests run on each database, as those of the service do."""

from tests.service.conftest import new_node, new_server  # noqa: F401
