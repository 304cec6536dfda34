"""The engine: definitions, the store, the worker, models and tools. It knows nothing of Slack."""
