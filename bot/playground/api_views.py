"""Opening and changing modals and App Home."""

from bot.playground import block_kit, checks
from bot.playground.arguments import Arguments
from bot.playground.refusal import Json, Refusal
from bot.playground.state import State
from bot.playground.views import View


def open_view(state: State, args: Arguments) -> Json:
    body = checks.view(block_kit.Modal, args.get("view"), state.workspace.mentions)
    trigger = state.triggers.get(args.required("trigger_id"))
    if trigger is None:
        raise Refusal("invalid_trigger_id")
    if not trigger.uses:
        raise Refusal("exchanged_trigger_id")
    if state.clock.now() > trigger.expires:
        raise Refusal("expired_trigger_id")
    trigger.uses -= 1
    view = View(trigger.user, body)
    state.modals[trigger.user] = [view]
    return {"view": view.wire()}


def _rewrite(state: State, view: View, args: Arguments) -> Json:
    shape = block_kit.Home if view.body["type"] == "home" else block_kit.Modal
    body = checks.view(shape, args.get("view"), state.workspace.mentions)
    if args.get("hash", view.hash) != view.hash:
        raise Refusal("hash_conflict")
    view.rewrite(body)
    return {"view": view.wire()}


def update_view(state: State, args: Arguments) -> Json:
    external_id = args.text("external_id")
    id = None if external_id else args.required("view_id")
    for views in (*state.modals.values(), state.homes.values()):
        for view in views:
            if view.id == id or (external_id and view.body.get("external_id") == external_id):
                return _rewrite(state, view, args)
    raise Refusal("not_found")


def publish_view(state: State, args: Arguments) -> Json:
    user = args.required("user_id")
    if user not in state.workspace.people:
        raise Refusal("invalid_arguments", "user_id must name a person in the workspace")
    return _rewrite(state, state.home(user), args)
