import json
from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.config.http import HttpRequest, reveal
from runtime.config.loader import load
from runtime.config.secrets import Secrets


def test_the_environment_wins_over_the_folder_which_wins_over_the_working_directory(write, monkeypatch):
    folder = write({".env": "\ufeffHR_A=folder\r\nHR_B=fol${der}\r\n", "cwd/.env": "HR_A=cwd\nHR_B=cwd\nHR_C=cwd"})
    monkeypatch.chdir(folder / "cwd")
    monkeypatch.setenv("HR_A", "environment")
    secrets = load(folder).secrets
    assert [secrets.get(f"HR_{name}") for name in "ABCD"] == ["environment", "fol${der}", "cwd", None]


@pytest.mark.parametrize("env", [{}, {"N": ""}])
def test_a_missing_variable_is_named_unless_offline(problems, loaded, env):
    files = {"settings.yaml": "execution:\n  concurrency: $N"}
    [found] = problems(files, env=env)
    assert found.startswith("settings.yaml:2: execution.concurrency: $N is not set")
    assert loaded(files, env=env, offline=True).settings.execution.concurrency == 4
    assert loaded(files, env={"N": "9"}).settings.execution.concurrency == 9


def test_offline_an_unset_variable_neither_hides_nor_causes_a_mistake(problems, loaded):
    profile = "models: {{m: {{model: x, provider: openai_compatible, base_url: 'http://localhost', {}: $N}}}}"
    [found] = problems({"settings.yaml": profile.format("concurrency")}, offline=True)
    assert "allow_insecure_http" in found
    assert loaded({"settings.yaml": profile.format("allow_insecure_http")}, offline=True).warnings == []


def test_offline_the_name_of_a_variable_is_no_working_key(loaded):
    [key] = loaded({"settings.yaml": "http: {api_keys: [$KEY]}"}, offline=True).settings.http.api_keys
    assert "KEY" not in key.key.get_secret_value()


@pytest.mark.parametrize("value", ["${TOKEN}", "Bearer $TOKEN"])
def test_a_variable_inside_text_is_refused(problems, value):
    [found] = problems({"settings.yaml": f"slack: {{bot_token: '{value}'}}"})
    assert "only as a whole value" in found


@pytest.mark.parametrize(
    "text",
    [
        "slack: {default_agent: $V}",
        "slack: {admins: [$V]}",
        "execution: {run_timeout: $V}",
        "database: $V",
        "models: {m: {model: x, base_url: $V}}",
        "slack: {bot_token: 'hunter2}",
        "slack: {bot_token: *hunter2}",
    ],
)
@pytest.mark.parametrize("value", ["hunter2", "https://user:hunter2"])
def test_no_problem_prints_a_secret(problems, text, value):
    assert "hunter2" not in "".join(problems({"settings.yaml": text}, env={"V": value}))


def test_scrub_blanks_what_is_referenced_and_what_is_named_like_a_key(loaded):
    files = {
        "settings.yaml": """
            database: postgresql://u:db-password@localhost/n
            slack: {bot_token: xoxb-written-out}
            mcp: {s: {url: "https://example.com", headers: {X-Auth: $AUTH, Accept: application/json}, concurrency: $N}}
        """,
        "functions/f.yaml": "steps: {a: {http: {url: 'https://example.com', query: {k: $STEP}}}}",
    }
    env = {
        "AUTH": "Bearer abcdefgh",
        "N": "2",
        "STEP": "a b/c+d=e",
        "ANTHROPIC_API_KEY": "sk-ant-123",
        "HOME": "/home/x",
    }
    config = loaded(files, env=env)
    hidden = ["abcdefgh", "Bearer abcdefgh", "a%20b%2Fc%2Bd%3De", "sk-ant-123", "xoxb-written-out", "db-password"]
    assert config.secrets.scrub({"abcdefgh": hidden}) == {"[secret]": ["[secret]"] * len(hidden)}
    assert config.secrets.scrub(["2 application/json /home/x", 2, None]) == ["2 application/json /home/x", 2, None]
    assert not any(secret in repr(config) for secret in (*hidden, env["STEP"]))


def test_a_url_from_a_variable_still_needs_tls(problems):
    [found] = problems({"functions/f.yaml": "steps: {a: {http: {url: $URL}}}"}, env={"URL": "http://localhost/x"})
    assert "allow_insecure_http" in found


def test_a_request_is_stored_without_secrets_and_data_never_names_one():
    written = {"url": "$URL", "headers": {"Authorization": "$AUTH"}, "json": {"a": ["$AUTH", "{{ x }}"]}}
    stored = json.loads(json.dumps(HttpRequest.model_validate(written).fill({"x": "$AUTH"})))
    assert reveal(stored, Secrets({"AUTH": "shh", "URL": "https://example.com"})) == {
        "method": "GET",
        "url": "https://example.com",
        "headers": {"Authorization": "shh"},
        "json": {"a": ["shh", "$AUTH"]},
    }
    assert "shh" not in json.dumps(stored)
    with pytest.raises(LookupError, match=r"\$URL is not set"):
        reveal(stored, Secrets())


@settings(derandomize=True, max_examples=150)
@given(st.text() | st.text("./%?#@\\&", max_size=3))
def test_data_fills_one_part_of_a_url(data):
    url = urlsplit(HttpRequest(url="https://example.com/a b/{{ x }}/c?q={{ x }}").fill({"x": data})["url"])
    _, first, filled, last = url.path.split("/")
    assert (url.netloc, first, unquote(filled), last, url.fragment) == ("example.com", "a%20b", data, "c", "")
    assert filled not in (".", "..")
    assert url.query == f"q={filled}"
