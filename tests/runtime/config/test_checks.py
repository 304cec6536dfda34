import pytest

ASK = "ask: Go?, on_timeout: p"
QUESTION = f"{ASK}, timeout: 1h"


@pytest.mark.parametrize(
    ("phase", "cause"),
    [
        ("", "does nothing"),
        ("say: a, call: erp.a", "has both `call` and `say`"),
        ("say: a, with: {a: 1}", "with: goes only with `call` or `start`"),
        ("say: a, finaly: p", "did you mean `finally`?"),
        ("say: a, finally: q", "no phase `q`"),
        ("fail: a, next: p", "it ends the run"),
        ("say: a, next: [{when: input.a, to: p}]", "the last route must have no `when`"),
        ("say: a, next: [p, p]", "never taken"),
        ("say: a, next: [{when: 'input.a = 1', to: p}, p]", "next[0].when: broken template"),
        ("say: a, next: [{when: 'a > 1', to: p}, p]", "`a` never has a value"),
        ("say: '{{ input.a'", "broken template"),
        ("say: '{% if input %}{{ input | shout }}{% endif %}'", "no filter `shout`"),
        ("say: '{{ item }}'", "only under `for_each`"),
        ("call: erp.a, for_each: input.list", "must be a list, or a template"),
        ("call: erp.a, max_items: 3", "goes only with `for_each`"),
        ("call: erp.a, retry: {attempts: 11}", "at most 10"),
        ("call: erp.a, retry: {attempts: 2, on: [rejected]}", "must be 'rate_limit'"),
        ("call: get_invoice", "is not SERVER.TOOL"),
        ("call: epr.a", "no MCP server `epr`; did you mean `erp`?"),
        ("call: function.f", "no function `f`"),
        ("call: agent.b", "no agent `b`"),
        ("start: t", "no trigger `t`"),
        ("wait: 32d", "32d is longer than execution.abandon_after, 31d"),
        ("wait: '1:30'", "not a duration"),
        ("wait: true", "must be a number"),
        ("wait: -5m", "must be at least 0"),
        ("prompt: a, model: fast", "no model profile `fast`"),
        ("prompt: a, model: {options: {max_token: 1}}", "options.max_token: unknown key; did you mean `max_tokens`?"),
        ("prompt: a, max_iterations: 2", "limits.rounds"),
        ("prompt: a, output: {a: text}", "output.a: `text` is not a type"),
        ("prompt: a, output: {a: {type: string, minLength: x}}", "invalid JSON Schema at `minLength`"),
        ("prompt: a, output: {a: {type: number, maximun: 5}}", "did you mean `maximum`?"),
        ("http: {url: 'https://example.com/?key=$TOKEN'}", "only as a whole value"),
        ("prompt: a, tools: [erp.a, erp.a]", "listed twice"),
        ("prompt: a, tools: [{tool: erp.a, approval: false}]", "must be never, always"),
        ("prompt: a, tools: [{tool: erp.a, approval: {quorom: 2}}]", "did you mean `quorum`?"),
        ("prompt: a, tools: [{tool: erp.a, approval: {timeout: 60}}]", "approval.timeout: people need at least 5"),
        ("prompt: a, tools: [{tool: erp.a, approval: {timeout: 40d}}]", "abandon_after"),
        ("http: {url: 'https://{{ input.host }}/a'}", "templates may fill only the path"),
        ("http: {url: 'https://example.com{{ input.path }}'}", "templates may fill only the path"),
        ("http: {url: 'http://example.com/'}", "allow_insecure_http"),
        ("http: {url: 'https://example.com/', headers: {A: '{{ input.a }}'}}", "takes no template"),
        ("http: {url: 'https://example.com/', headers: {A: Bearer $TOKEN}}", "only as a whole value"),
        ("http: {url: 'https://example.com/', json: {}, body: a}", "not both"),
        ("ask: Go?, options: {Go: p}", "a question needs `timeout` and `on_timeout`"),
        (f"{ASK}, options: {{Go: p}}, timeout: 299", "at least 5 minutes"),
        (f"{ASK}, options: {{Go: p}}, timeout: 32d", "abandon_after"),
        (f"{QUESTION}, options: {{Go: q}}", "options.Go: no phase `q`"),
        (f"{QUESTION}, options: {{Go: p, GO: p}}", "could not tell this label from `Go`"),
        (f"{QUESTION}, options: {{{'x' * 76}: p}}", "1 to 75 characters"),
        (f"{QUESTION}, options: {{{', '.join(f'{n}: p' for n in range(21))}}}", "at most 20"),
        (f"{QUESTION}, options: {{Go: {{to: p, form: {{by: string}}}}}}", "a form field cannot be named"),
        (f"{QUESTION}, options: {{Go: {{to: p, form: {{a: {{default: '{{{{ b }}}}'}}}}}}}}", "`b` never has a value"),
        (f"{QUESTION}, options: {{Go: {{to: p, quorum: 2}}}}, who: U1", "needs 2 different people"),
        (f"{QUESTION}, options: {{Go: p}}, who: [finance]", "`finance` is not a user id"),
        (f"{QUESTION}, options: {{Go: p}}, who: []", "must not be empty"),
        (f"{QUESTION}, options: {{Go: p}}, channel: finance", "is not a channel"),
        (f"{QUESTION}, options: {{Go: p}}, remind: 2h", "shorter than the timeout"),
        (f"{QUESTION}, options: {{Go: p}}, next: p", "its options say what follows"),
    ],
)
def test_a_bad_phase_has_one_problem(problems, phase, cause):
    [found] = problems({"agents/a.yaml": f"script:\n  p: {{{phase}}}"})
    assert found.startswith("agents/a.yaml:2: script.p")
    assert cause in found


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("settings", "execution: {queue_limit: 65537}", "at most 65,536"),
        ("settings", "execution: {run_timeout: 2h}", "at most 3,600"),
        ("settings", "execution: {tool_timeout: 0}", "above 0"),
        ("settings", "execution: {turn: {round: 1}}", "did you mean `rounds`?"),
        ("settings", "execution: {max_steps: true}", "must be a number"),
        ("settings", "database: mysql://h/n", "must be sqlite:///FILE"),
        ("settings", "http: {listen: 8080}", "HOST:PORT"),
        ("settings", "http: {api_keys: [{key: k, allow: [agent.b]}]}", "no agent `b`"),
        ("settings", "http: {api_keys: [k, k]}", "listed twice"),
        ("settings", "slack: {default_agent: b}", "no agent `b`"),
        ("settings", "slack: {admins: [anyone]}", "is not a user id"),
        ("settings", "models: {m: {provider: anthropic}}", "needs `model`"),
        ("settings", "models: {m: {model: x, base_url: 'http://localhost'}}", "allow_insecure_http"),
        ("settings", "models: {m: {model: x, provider: openai_compatible}}", "needs `base_url`"),
        ("settings", "models: {m: {model: x, fallback: n}}", "no model profile `n`"),
        ("settings", "models: {m: {model: x, fallback: n}, n: {model: x, fallback: m}}", "circle: m -> n -> m"),
        ("settings", "models: {m: {model: x, retry: {initial_delay_seconds: 9}}}", "at least initial_delay_seconds"),
        ("settings", "mcp: {s: {url: 'http://localhost/mcp'}}", "allow_insecure_http"),
        ("settings", "mcp: {s: {command: x, url: 'https://example.com'}}", "either `command` or `url`"),
        ("settings", "mcp: {s: {command: x, args: [1.10]}}", "put quotes around it"),
        ("settings", "mcp: {function: {command: x}}", "cannot be named"),
        ("agents/a", "", "is empty"),
        ("agents/a", "script: {run: {say: a}}", "`run` is reserved"),
        ("agents/a", "limits: {rounds: 100}", "limits.rounds: an agent can only lower execution.turn.rounds, 99"),
        ("agents/a", "limits: {turn: {timeout: 5m}}", "can only lower"),
        ("agents/a", "limits: {token: 1}", "did you mean `tokens`?"),
        ("agents/a", "who: [requester]", "is not a user id"),
        ("functions/f", "description: x", "needs `steps`"),
        ("functions/f", "steps: {a: {prompt: x, max_iterations: 0}}", "at least 1"),
        ("functions/f", "steps: {a: {prompt: x, max_iterations: 1025}}", "at most 1,024"),
        ("functions/f", "steps: {a: {set: {}, next: b}}", "only in an agent's script"),
        ("functions/f", "steps: {a: {set: {x: '{{ b }}'}}, b: {set: {}}}", "`b` never has a value here"),
        ("functions/f", "steps: {a: {call: function.f}}", "circle: f -> f"),
        ("functions/f", "steps: {a: {call: agent.ok}}", "cannot call an agent"),
        ("functions/f", "steps: {a: {prompt: x, tools: [agent.ok]}}", "cannot call an agent"),
        ("triggers/t", "agent: b", "no agent `b`"),
        ("triggers/t", "{agent: ok, schedule: '0 0 9 * * mon'}", "five cron fields"),
        ("triggers/t", "{agent: ok, schedule: '0 25 * * *'}", "bad hour"),
        ("triggers/t", "{agent: ok, schedule: '0 0 30 2 *'}", "not a cron schedule"),
        ("triggers/t", "{agent: ok, timezone: europe/london}", "did you mean `Europe/London`?"),
        ("triggers/t", "{agent: ok, webhook: {secret: ''}}", "must not be empty"),
        ("triggers/t", "{agent: ok, key: a, webhook: {secret: s, key: b}}", "keep one"),
        ("triggers/t", "{agent: ok, key: '{{ body.id }}'}", "`body` never has a value"),
        ("triggers/t", "{agent: ok, callback: 'http://example.com'}", "allow_insecure_http"),
        ("triggers/t", "{agent: ok, callback: $URL}", "written out"),
    ],
)
def test_a_bad_file_has_one_problem(problems, file, text, cause):
    others = {} if file == "settings" else {"agents/ok.yaml": "description: x"}
    [found] = problems({f"{file}.yaml": text} | others)
    assert found.startswith(f"{file}.yaml:1: ")
    assert cause in found


def test_two_agents_cannot_claim_one_channel(problems):
    found = problems({"agents/a.yaml": "channels: ['#ops']", "agents/b.yaml": "channels: '#Ops'"})
    assert found == ["agents/b.yaml:1: channels: agent `a` already answers in #Ops"]


def test_tools_need_a_profile_and_fallbacks_that_support_them(problems):
    settings = "models: {default: {model: x, fallback: local}, local: {model: y, supports_tools: false}}"
    [found] = problems({"settings.yaml": settings, "agents/a.yaml": "tools: [agent.a]"})
    assert "`local`, which `default` falls back to, has `supports_tools: false`" in found


def test_triggers_cannot_start_each_other_even_through_delegation(problems):
    files = {
        "agents/a.yaml": "script: {p: {start: second}}",
        "agents/b.yaml": "tools: [agent.c]",
        "agents/c.yaml": "script: {p: {start: first}}",
        "triggers/first.yaml": "agent: a",
        "triggers/second.yaml": "agent: b",
    }
    [found] = problems(files)
    assert "triggers start each other in a circle" in found


def test_likely_mistakes_are_warnings(loaded):
    files = {
        "agents/a.yaml": "input: {n: integer}\nscript:\n  p: {call: erp.a, with: {t: $TOKEN}}\n  q: {say: x}",
        "triggers/t.yaml": "agent: a\nschedule: '* * * * *'",
    }
    variable, unreached, lacking = map(str, loaded(files).warnings)
    assert "$TOKEN is sent as written" in variable
    assert unreached.startswith("agents/a.yaml:4: script.q: no phase leads here")
    assert "agent.a needs `n`" in lacking
