# db.grant_access {user, database}    user is the requester's Slack id. Granting twice is harmless
# db.revoke_access {user, database}   succeeds also when there is nothing to revoke. The result is not used
description: Gives you access to a database for four hours
instructions: You arrange temporary database access.
input:
  database: {type: string, pattern: "^[a-z0-9_-]+$"}
  reason: string
script:
  approve:
    lock: "access {{ requester }} {{ input.database }}"     # so one grant's revocation cannot cut another short
    ask: "Allow four hours of access to {{ input.database }}? Reason: {{ input.reason }}"
    who: ["@release"]
    timeout: 1h
    on_timeout: refused
    options:
      Grant: {to: grant, style: primary}
      Refuse: {to: refused, style: danger}
  grant:
    call: db.grant_access
    with: {user: "{{ requester }}", database: "{{ input.database }}"}
    finally: revoke                      # owed from here on, even if the grant's result is lost
    next: granted
  granted:
    say: "You have access to {{ input.database }} for four hours. Type stop to give it up sooner."
    next: hold
  hold:
    wait: 4h

  revoke:
    call: db.revoke_access
    with: {user: "{{ requester }}", database: "{{ input.database }}"}
    retry: 5
    next: revoked
    on_error: alarm
  revoked:
    say: "Your access to {{ input.database }} has ended."
  alarm:
    fail: "{{ requester }} may still have access to {{ input.database }}. Revoke it by hand. {{ revoke.error }}"
  refused:
    say: "Access to {{ input.database }} was not granted."
