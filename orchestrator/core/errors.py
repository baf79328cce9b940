"""Errors that a person can act on. A message names the cause and the remedy."""


class OrchestratorError(Exception):
    """`code` is stable, for programs; `status` is the HTTP status that fits."""

    status = 500

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class InvalidError(OrchestratorError):
    status = 400


class NotFoundError(OrchestratorError):
    status = 404


class ConflictError(OrchestratorError):
    status = 409


class TooLargeError(OrchestratorError):
    status = 413


class BusyError(OrchestratorError):
    status = 429


class ModelError(OrchestratorError):
    status = 502


class StorageError(OrchestratorError):
    status = 507


class UnreachableError(StorageError):
    """The database is away, and may soon be back."""

    status = 503
