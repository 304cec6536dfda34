description: A deploy needs two approvers, and neither may be the person who asked or the commit's author
people:
  U0ADMIN: "@release"
  U0MANAGER: "@release"
  U0CONTROLLER: "@release"
  U0ENGINEER: {groups: "@release", email: engineer@example.com}
tools:
  releases.get_build:
    effect: read
    returns: {commit: 4f9c2ab, title: Round tax once for each order, author: engineer@example.com}
  releases.deploy: {returns: {live: true}}
model:
  - output: {service: checkout}
steps:
  - {mention: ship checkout, by: U0ADMIN, channel: "#deploys"}
  - {click: Deploy, by: U0ADMIN, refused: You asked for this}
  - {click: Deploy, by: U0ENGINEER, refused: excluded}
  - {click: Deploy, by: U0MANAGER}
  - expect: {reason: question, writes: []}
  - {click: Deploy, by: U0CONTROLLER}
  - expect:
      status: completed
      writes: [{call: releases.deploy, with: {service: checkout, commit: 4f9c2ab}}]
      posts: Deployed checkout at 4f9c2ab.
