"""The embedded engine, and the model files that it runs."""
