agent: sweep
schedule: "0 2 * * *"
channel: "#finance"
