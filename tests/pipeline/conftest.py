from tests.support.service import clock, model, service, settings  # noqa: F401
