"""The bot as Slack sees it: what comes in, and the messages, cards and modals that go out."""
