"""Ollama, OpenAI-compatible servers and the embedded engine, behind one protocol."""
