"""Switching off a safeguard in a bot process, to show that the checker notices. The product has no such switch."""

from dataclasses import replace

from runtime.engine import acts
from runtime.store import pending, schema
from runtime.store.batch import Batch
from runtime.store.database import upsert


def fencing():
    check = Batch._check
    Batch._check = lambda batch, transition: check(batch, replace(transition, advance=None))
    Batch._renew = lambda batch, renewal, renew=Batch._renew: renew(batch, renewal) and []
    # The keys of events and questions would stop an old holder too.
    for table in (schema.events, schema.waits, schema.askees):
        pending._STATEMENTS[table.name] = upsert("postgresql", table).on_conflict_do_nothing()


def intent():
    sending = acts.Sending
    acts.Sending = lambda key, effect, bounds, commit_intent: sending(key, effect, bounds, None)


SAFEGUARDS = {"fencing": fencing, "intent": intent}
