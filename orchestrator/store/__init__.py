"""Conversations, runs and events."""
