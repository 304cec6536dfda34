agent: backups
schedule: "0 8 * * *"
channel: "#deploys"
