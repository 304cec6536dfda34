# A script: three phases read, a person approves, and the last one writes. Start it with "invoice: settle INV-1002".
description: Settles an invoice that failed its purchase-order match
instructions: You work in accounts payable. Amounts are US dollars.
input:
  invoice: {type: string, description: "The invoice's number, such as INV-1002"}
script:
  bill:
    call: erp.get_invoice
    with: {invoice: "{{ input.invoice }}"}
    next:
      - {when: bill.paid, to: already_paid}
      - {to: order}
  order:
    call: erp.get_order
    with: {order: "{{ bill.order }}"}
    next: review
  review:
    prompt: Check what was delivered for {{ bill.order }}, and explain in two sentences how the invoice differs.
    tools: [erp.get_delivery]
    output: {summary: string}
    next: approve

  approve:
    ask: &question |-
      Pay {{ bill.vendor }} ${{ "{:,.2f}".format(bill.amount) }} for {{ bill.invoice }}?
      {{ review.summary }}
    who: ["@finance"]
    timeout: 4h
    on_timeout: escalate
    options: &options
      Approve: {to: pay, style: primary}
      Reject: {to: not_paid, style: danger, reason: true}
  escalate:                              # silence never approves: the same question goes to someone else
    ask: *question
    who: ["@controllers"]
    timeout: 1 day
    remind: 4h
    on_timeout: not_paid
    options: *options

  pay:
    call: erp.post_payment
    with: {invoice: "{{ bill.invoice }}", amount: "{{ bill.amount }}"}
    next: paid

  paid:
    say: "Paid {{ bill.invoice }}. Receipt {{ pay.receipt }}."
    result: {paid: true}
  already_paid:
    say: "{{ bill.invoice }} is already paid."
    result: {paid: true}
  not_paid:
    say: "{{ bill.invoice }} was not paid."
    result: {paid: false}
