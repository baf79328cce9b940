"""Requests with behavioural checks, run through orchestrator and aider on one Ollama model."""
