from bot.cli.run import gaps
from runtime.config.loader import load


def test_a_start_warns_of_no_slack_no_model_key_and_a_short_api_key(handrail, tmp_path):
    def warned(settings, **env):
        handrail("check", "--offline", files={"settings.yaml": settings, "agents/a.yaml": "instructions: Help."})
        return list(gaps(load(tmp_path / "config", env=env)))

    slack, model, key = warned("http: {api_keys: [letmein]}")
    assert "slack.bot_token" in slack and "ANTHROPIC_API_KEY" in model
    assert key.startswith("http.api_keys[0] could be guessed")
    assert warned(f"{{slack: {{bot_token: b}}, http: {{api_keys: [{'k' * 16}]}}}}", ANTHROPIC_API_KEY="a") == []
