"""The `handrail` command as a module, so that it starts in the same way as its rivals."""

from bot.cli.main import app

if __name__ == "__main__":
    app()
