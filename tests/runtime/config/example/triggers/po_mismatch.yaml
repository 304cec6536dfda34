# triggers/po_mismatch.yaml: POST /hooks/po_mismatch, with a bearer secret or X-Hub-Signature-256
agent: invoice
webhook: {secret: $FINANCE_HOOK_SECRET, key: "{{ input.invoice }}"}     # the JSON body is `input`
channel: "#finance"
requester: "{{ input.raised_by }}"       # optional: who counts as having asked
