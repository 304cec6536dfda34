# releases.get_build {service, ref}   gives {commit, title, author}: ref is a branch or commit, author a user id or email
# releases.deploy {service, commit}   answers when the deploy has finished, with an error result if it failed
description: Deploys the head of a service's main branch to production
instructions: You deploy services to production. From chat you can deploy only the head of main.
channels: ["#deploys"]
who: ["@release"]
input:                                   # no commit here, since in chat a model collects these fields
  service: {type: string, pattern: "^[a-z0-9-]+$"}
script:
  build:
    lock: "deploy {{ input.service }}"
    call: releases.get_build
    with:
      service: "{{ input.service }}"
      # Only CI's runs have no requester, so a commit that a model adds to the input is never read.
      ref: "{{ 'main' if requester else input.commit }}"
    retry: 3
    next: approve
  approve:
    ask: |-
      Deploy {{ input.service }} at {{ build.commit }} to production?
      {{ build.title }}
    who: ["@release"]
    exclude: ["{{ build.author }}"]
    timeout: 1h
    on_timeout: timed_out
    options:
      Deploy: {to: ship, style: primary}
      Reject: {to: rejected, style: danger, reason: true}
  ship:
    call: releases.deploy
    with: {service: "{{ input.service }}", commit: "{{ build.commit }}"}
    next: deployed

  deployed:
    say: "Deployed {{ input.service }} at {{ build.commit }}."
    result: {deployed: true, commit: "{{ build.commit }}"}
  rejected:
    fail: "The deploy of {{ input.service }} was rejected. {{ approve.reason }}"
  timed_out:
    fail: "Nobody approved the deploy of {{ input.service }} in time."
