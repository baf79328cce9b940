"""A run's life: queue, event log, subscribers and cancelling."""
