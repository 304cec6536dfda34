# agents/helper.yaml
description: Answers questions about invoices
instructions: You help the finance team. Be brief.
model: default                           # optional
channels: ["#finance"]                   # optional: the agent that answers there
who: ["@finance"]                        # optional: who may use it. Default: full members of the workspace
tools:
  - erp.get_invoice
  - function.fetch_orders
  - agent.invoice
  - tool: erp.post_payment
    approval: {who: ["@finance"], timeout: 4h}     # or never, or always
