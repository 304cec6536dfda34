# A deploy needs two approvers, and neither may be the person who asked or the commit's author.
description: Deploys a service's newest build to production
instructions: You deploy services to production.
channels: ["#deploys"]
who: ["@release"]
input:
  service: {type: string, enum: [checkout, search]}
script:
  build:
    lock: "deploy {{ input.service }}"   # one deploy of a service at a time
    call: releases.get_build
    with: {service: "{{ input.service }}"}
    next: approve
  approve:
    ask: |-
      Deploy {{ input.service }} at {{ build.commit }} to production?
      {{ build.title }}
    who: ["@release"]
    exclude: ["{{ build.author }}"]
    timeout: 1h
    on_timeout: not_deployed
    options:
      Deploy: {to: ship, quorum: 2, style: primary}
      Reject: {to: not_deployed, style: danger, reason: true}
  ship:
    call: releases.deploy
    with: {service: "{{ input.service }}", commit: "{{ build.commit }}"}
    next: deployed

  deployed:
    say: "Deployed {{ input.service }} at {{ build.commit }}."
    result: {deployed: true}
  not_deployed:
    fail: "{{ input.service }} was not deployed: {{ 'time ran out' if approve.timed_out else 'it was rejected' }}."
