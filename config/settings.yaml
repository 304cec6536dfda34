# The people, groups and channels in this folder are those of `handrail demo`. Put your own in their place.
database: sqlite:///handrail.db

slack:
  bot_token: $SLACK_BOT_TOKEN
  app_token: $SLACK_APP_TOKEN
  default_agent: helper
  admins: [U0ADMIN]
  ops_channel: "#agent-ops"              # told of failures, abandoned runs and missed slots

http:
  listen: 127.0.0.1:8080
  api_keys: [$HANDRAIL_API_KEY]

models:
  default:                               # its key is ANTHROPIC_API_KEY
    provider: anthropic
    model: claude-sonnet-5-6
    concurrency: 16
    queue_limit: 128
    request_timeout: 180
    retry: {max_attempts: 3}
    options: {max_tokens: 16000}

mcp:
  erp:                                   # `handrail tools` lists what each server offers
    command: python
    args: [servers/erp.py]
    concurrency: 16
    queue_limit: 128
    # These win over the server's own hints, and let `check --offline` show who approves each write.
    effects: {list_invoices: read, get_invoice: read, get_order: read, get_delivery: read, post_payment: write}
  releases:
    command: python
    args: [servers/releases.py]
    effects: {get_build: read, deploy: write}

execution:
  concurrency: 16
  queue_limit: 128
  model_timeout: 180                     # long replies need longer
  spend: {day: 50, month: 500}           # US dollars
