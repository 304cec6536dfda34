"""A team with a script that reads, asks and pays, and a webhook for it."""

from tests.support.front import Client
from tests.support.team import API_KEY

SECRET = "secret-of-the-hook"
INVOICE = """
input: {invoice: string}
script:
  bill: {call: erp.get_invoice, with: {invoice: "{{ input.invoice }}"}, next: approve}
  approve:
    ask: "Pay {{ bill.amount }} for {{ input.invoice }}?"
    who: ["@finance"]
    timeout: 4h
    on_timeout: unpaid
    options: {Approve: pay, Reject: unpaid}
  pay: {call: erp.pay, with: {invoice: "{{ input.invoice }}", amount: "{{ bill.amount }}"}, next: paid}
  paid: {say: "Paid {{ input.invoice }}.", result: {paid: true}}
  unpaid: {say: Not paid., result: {paid: false}}
"""


def with_invoices(team, webhook=None, **trigger):
    team.erp.add("get_invoice", lambda arguments: {"amount": 120})
    team.erp.add("pay", lambda arguments: {"receipt": "R-1"}, "write")
    team.agent("invoice", INVOICE)
    webhook = {"secret": SECRET, "key": "{{ input.invoice }}"} | (webhook or {})
    team.trigger("bill", {"agent": "invoice", "webhook": webhook, "channel": "#finance"} | trigger)


def payments(team):
    return [call.arguments for call in team.erp.calls if call.tool == "pay"]


def client(team):
    return Client(team.session, team.url, API_KEY)


def hook(team, invoice="INV-1", **more):
    return client(team).post("/hooks/bill", {"invoice": invoice} | more, key=SECRET)
