# The six recipes, as one config folder. Each agent's file lists the tools that it expects of these servers.
slack:
  bot_token: $SLACK_BOT_TOKEN
  app_token: $SLACK_APP_TOKEN
  admins: [U0ADMIN]
  ops_channel: "#agent-ops"              # where every failed run raises its alarm

http:
  api_keys:
    - {key: $CI_API_KEY, allow: [agent.deploy]}

mcp:
  erp:
    url: $ERP_URL
    effects: {get_invoice: read, get_order: read, list_exceptions: read}
  releases:
    url: $RELEASES_URL
    effects: {get_build: read}
    request_timeout: 200                 # a deploy answers when it has finished
  db:
    url: $DB_ADMIN_URL
    effects:
      list_stale_backups: read
      grant_access: idempotent           # so a lost result never leaves access open while a card waits
      revoke_access: idempotent          # so a revocation is repeated without asking
  mail:
    url: $MAIL_URL

execution:
  tool_timeout: 200
