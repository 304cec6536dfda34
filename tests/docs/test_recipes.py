"""What the recipes' own templates and routes decide."""

import re
from pathlib import Path

import pytest

from runtime.config.loader import load
from runtime.templates import fill, fill_text, holds

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def config():
    return load(DOCS / "recipes", env={}, offline=True)


def taken(routes, context):
    return next(route.to for route in routes if route.when is None or holds(route.when, context))


def test_the_recipes_load_cleanly_and_the_page_links_to_each_file(config):
    assert (config.warnings, len(config.agents)) == ([], 6)
    linked = re.findall(r"\]\((recipes/.+?)\)", (DOCS / "recipes.md").read_text())
    assert {DOCS / link for link in linked} == set((DOCS / "recipes").rglob("*.yaml"))


@pytest.mark.parametrize(
    ("amount", "phase"),
    [(499.99, "agreed"), (500, "one_approver"), (10000, "one_approver"), (10000.01, "two_approvers")],
)
def test_the_amount_decides_how_many_approve(config, amount, phase):
    assert taken(config.agents["invoice"].script["order"].next, {"bill": {"amount": amount}}) == phase


def test_a_raised_amount_goes_to_two_approvers_and_the_latest_amount_is_paid(config):
    script = config.agents["invoice"].script
    context = {"bill": {"invoice": "INV-1", "vendor": "Print shop", "amount": 900}}
    assert fill(script["agreed"].set_, context) == {"amount": 900}

    context["one_approver"] = {"amount": 12000}
    assert taken(script["one_approver"].options["Approve"].to, context) == "two_approvers"
    card = script["two_approvers"]
    assert fill_text(card.ask, context).startswith("Print shop billed $900.00 on INV-1, corrected to $12,000.00. Pay")
    assert fill(card.options["Approve"].form, context)["amount"]["default"] == 12000

    context["two_approvers"] = {"amount": 11000}
    assert fill(script["agreed"].set_, context) == {"amount": 11000}


@pytest.mark.parametrize(("requester", "ref"), [("U0ENGINEER", "main"), (None, "4f9c2ab")])
def test_a_commit_in_the_input_counts_only_when_it_came_from_ci(config, requester, ref):
    context = {"requester": requester, "input": {"service": "checkout", "commit": "4f9c2ab"}}
    assert fill(config.agents["deploy"].script["build"].with_, context)["ref"] == ref


def test_a_reply_turns_drafting_into_revising(config):
    prompt = config.agents["email"].script["draft"].prompt
    context = {"input": {"to": "buyer@example.com", "about": "the delay"}}
    assert fill_text(prompt, context) == "Draft an email to buyer@example.com about this: the delay"
    assert fill_text(prompt, context | {"review": {"reason": "shorter"}}).endswith("change only this: shorter")


@pytest.mark.parametrize(("databases", "posts"), [([], False), (["orders"], True)])
def test_the_daily_check_posts_only_about_a_problem(config, databases, posts):
    assert holds(config.agents["backups"].script["report"].when, {"stale": {"databases": databases}}) is posts
