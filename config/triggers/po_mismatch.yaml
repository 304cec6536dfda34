# POST /hooks/po_mismatch with {"invoice": "INV-1003"}, and the secret as a bearer token.
agent: invoice
webhook:
  secret: $FINANCE_HOOK_SECRET
  key: "{{ input.invoice }}"             # one run for each invoice, however often it is sent
channel: "#finance"
