"""Local stand-ins for Slack and for a model, used by the demo and the tests."""
