# POST /hooks/po_mismatch with {"invoice": "INV-1003"}. The sweep starts its runs here too, so they share one key.
agent: invoice
webhook:
  secret: $FINANCE_HOOK_SECRET
  key: "{{ input.invoice }}"
channel: "#finance"
