"""One code run, as a stream of events."""
