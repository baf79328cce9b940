"""The way of working for small models: one part of one file a call, its opening given."""
