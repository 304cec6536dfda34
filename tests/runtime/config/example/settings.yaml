# settings.yaml
database: sqlite:///handrail.db          # or postgresql://user@host/name
slack:
  bot_token: $SLACK_BOT_TOKEN
  app_token: $SLACK_APP_TOKEN            # Socket Mode; give signing_secret instead for POST /slack/events
  default_agent: helper
  admins: [U0ADMIN]
  ops_channel: "#agent-ops"              # optional: failures, abandoned runs, missed slots
http:
  listen: 127.0.0.1:8080
  api_keys: [$HANDRAIL_API_KEY]          # none: the API is closed
models:
  default: {provider: anthropic, model: claude-sonnet-5-6}
  local:
    provider: openai_compatible
    model: $MODEL_ID
    base_url: $MODEL_BASE_URL
    allow_insecure_http: true            # needed for any http:// base_url or url
    output_mode: native                  # or tool: how structured output is asked for
    supports_tools: false
mcp:
  erp:
    command: python                      # "python" is the interpreter that runs Handrail
    args: [servers/erp.py]
    env: {ERP_TOKEN: $ERP_TOKEN}
    effects: {set_status: idempotent}    # overrides the server's hints; a tool with neither is a write
  wiki: {url: "https://wiki.example.com/mcp", headers: {Authorization: $WIKI_AUTH}}
