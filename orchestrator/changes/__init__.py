"""From a model's reply to a change set, with no I/O."""
