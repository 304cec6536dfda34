# agents/invoice.yaml
description: Settles an invoice that failed its purchase-order match
instructions: You work in accounts payable.
input: {invoice: string}                 # optional; checked at every start. In chat the model collects it
script:                                  # starts at the first phase; a phase with no next ends it
  bill:
    call: erp.get_invoice                # or function.NAME, or agent.NAME
    with: {invoice: "{{ input.invoice }}"}
    next: review
  review:
    prompt: Compare the invoice with its purchase order, and explain the difference.
    tools: [erp.get_order]
    output: {summary: string}
    next:                                # the last entry has no when
      - {when: "bill.amount <= 500", to: pay}
      - {to: approve}
  approve:
    ask: "Pay {{ bill.amount }} for {{ input.invoice }}? {{ review.summary }}"
    who: ["@finance"]
    timeout: 4h                          # required: at least 5 minutes, at most abandon_after
    on_timeout: give_up                  # required: any phase, another question too
    options:
      Approve: pay
      Reject: {to: give_up, style: danger, reason: true}
  pay:
    call: erp.post_payment
    with: {invoice: "{{ input.invoice }}", amount: "{{ bill.amount }}"}
    next: done
    on_error: give_up                    # optional; without it the run fails and says why
  done:
    say: "Paid. Receipt {{ pay.receipt }}."
    result: {paid: true}                 # the run's output
  give_up:
    say: "{{ input.invoice }} was not paid."
    result: {paid: false}
