"""Ollama's and OpenAI's chat routes, with each project as a model."""
