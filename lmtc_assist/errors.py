"""Errors that a user can mend. Each prints as one clear message and never quotes a document."""


class UserError(Exception):
    """A mistake in what the user asked for. Fronts show the message without a traceback."""


class InputError(UserError):
    """A file that cannot be read, with the place in it and the cause."""

    def __init__(self, source: str, cause: str, line: int | None = None) -> None:
        super().__init__(f"{source}, line {line}: {cause}" if line else f"{source}: {cause}")
        self.source = source
        self.cause = cause
        self.line = line


class UnknownConceptError(UserError):
    """A name that matches no concept of the taxonomy."""


class AmbiguousConceptError(UserError):
    """A name that matches several concepts equally well."""


class ModelUnavailableError(UserError):
    """A pretrained model that is not on this machine and cannot be downloaded."""


class StorageError(UserError):
    """A write that the disk refused. It may succeed when tried again."""
