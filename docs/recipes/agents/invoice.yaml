# erp.get_invoice {invoice}           gives {invoice, vendor, order, amount, paid}: amount is a number, paid a boolean
# erp.get_order {order}               gives {owner}: a user id or an email
# erp.post_payment {invoice, amount}  gives {receipt}
description: Settles an invoice exception, with more approvers for more money
who: ["@finance"]
input: {invoice: string}
script:
  bill:
    call: erp.get_invoice
    with: {invoice: "{{ input.invoice }}"}
    retry: 3
    next:
      - {when: bill.paid, to: already_paid}
      - {to: order}
  order:
    call: erp.get_order
    with: {order: "{{ bill.order }}"}
    retry: 3
    next:
      - {when: bill.amount < 500, to: agreed}
      - {when: bill.amount > 10000, to: two_approvers}
      - {to: one_approver}

  one_approver:
    ask: >-
      {{ bill.vendor }} billed ${{ "{:,.2f}".format(bill.amount) }} on {{ bill.invoice }}. Pay it?
      You can correct the amount as you approve.
    who: ["@finance"]
    timeout: 2 days
    on_timeout: undecided
    options:
      Approve:
        style: primary
        form:
          amount: {type: number, title: Amount, exclusiveMinimum: 0, default: "{{ bill.amount }}"}
        to:                              # read after the answer, so a corrected amount meets the same rule
          - {when: one_approver.amount > 10000, to: two_approvers}
          - {to: agreed}
      Reject: {to: rejected, style: danger, reason: true}
  two_approvers:
    ask: >-
      {{ bill.vendor }} billed ${{ "{:,.2f}".format(bill.amount) }} on {{ bill.invoice }}
      {%- if one_approver is defined %}, corrected to ${{ "{:,.2f}".format(one_approver.amount) }}{% endif %}. Pay it?
      You can correct the amount as you approve.
    who: ["@finance", "{{ order.owner }}"]
    timeout: 2 days
    on_timeout: undecided
    options:
      Approve:
        style: primary
        quorum: 2
        require: ["{{ order.owner }}"]
        form:                            # a changed amount clears the earlier vote
          amount: {type: number, title: Amount, exclusiveMinimum: 0, default: "{{ (one_approver | default(bill)).amount }}"}
        to: agreed
      Reject: {to: rejected, style: danger, reason: true}
  agreed:
    set: {amount: "{{ (two_approvers | default(one_approver) | default(bill)).amount }}"}     # the latest word
    next: recheck

  recheck:
    lock: "invoice {{ bill.invoice }}"   # two runs cannot both find it unpaid
    call: erp.get_invoice
    with: {invoice: "{{ bill.invoice }}"}
    retry: 3
    next:
      - {when: recheck.paid, to: already_paid}
      - {to: pay}
  pay:
    call: erp.post_payment
    with: {invoice: "{{ bill.invoice }}", amount: "{{ agreed.amount }}"}
    resume_from: recheck                 # after an outage, look again first
    next: paid

  paid:
    say: Paid ${{ "{:,.2f}".format(agreed.amount) }} on {{ bill.invoice }}. Receipt {{ pay.receipt }}.
    result: {paid: true, amount: "{{ agreed.amount }}"}
  already_paid:
    say: "{{ bill.invoice }} is already paid."
    result: {paid: true}
  rejected:
    say: "{{ bill.invoice }} was rejected, and not paid."
    result: {paid: false}
  undecided:
    fail: "Nobody decided on {{ bill.invoice }} in time, so it was not paid."
