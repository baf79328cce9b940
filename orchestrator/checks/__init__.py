"""The gate: what is wrong with a change, found without writing it."""
