"""Why entries that have left the database cannot be read. Each message is fit for a caller."""


class ArchiveError(Exception):
    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(f"{message} {detail}".strip())
        self.message = message
        """Without the detail, which tells where the archive is."""
        self.detail = detail

    def __reduce__(self) -> tuple[object, ...]:
        """An audit's workers send it to their parent."""
        return ArchiveError, (self.message, self.detail)


class ArchiveUnavailable(ArchiveError):
    def __init__(self, detail: str) -> None:
        super().__init__("The archive cannot be reached.", detail)


class ArchiveDamaged(ArchiveError):
    """An object is missing, or is not what was written."""


class MatchDeleted(Exception):
    def __init__(self, match_id: str) -> None:
        super().__init__(f"The match {match_id} has been deleted.")
