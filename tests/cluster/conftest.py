from tests.support.service import clock, model, service, settings

__all__ = ["clock", "model", "service", "settings"]
