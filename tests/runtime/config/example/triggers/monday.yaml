# triggers/monday.yaml
agent: helper
schedule: "0 9 * * mon"
timezone: Europe/London
channel: "#finance"
message: Summarise last week's exceptions.
missed: latest                           # the default: after downtime run the newest slot, record the rest. Or skip
