# db.list_stale_backups {}            gives {databases}: a list of names, empty when all is well
description: Says which databases have no recent backup
script:
  stale:
    call: db.list_stale_backups
    retry: 3
    next: report
  report:
    when: stale.databases
    say: "No recent backup of: {{ stale.databases | join(', ') }}."
