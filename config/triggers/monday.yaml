agent: helper
schedule: "0 9 * * mon"
timezone: Europe/London
channel: "#finance"
message: Summarise the unpaid invoices.
