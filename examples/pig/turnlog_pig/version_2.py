from turnlog.engine import require_range
from turnlog_pig import Pig
from turnlog_pig import pig_pb2 as pb


class PigVersion2(Pig):
    rules_version = 2

    def for_version(self, version: int) -> Pig:
        return Pig() if version == 1 else self

    def prepare(self, options: pb.Options, seats: int) -> None:
        require_range(options.target or 50, 10, 1000, "target")
