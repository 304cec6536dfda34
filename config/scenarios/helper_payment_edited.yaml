description: The model wants to pay. The approver lowers the amount, and that is what is paid
like: invoice_paid
model:
  - {call: erp.post_payment, with: {invoice: INV-1002, amount: 4920}}
  - I paid the $4,100 that was approved.
steps:
  - {mention: Pay INV-1002, by: U0CLERK}
  - expect: {reason: approval, writes: []}
  - {click: Edit, by: U0MANAGER, form: {amount: 4100}}
  - {click: Approve, by: U0MANAGER}
  - expect:
      status: completed
      writes: [{call: erp.post_payment, with: {invoice: INV-1002, amount: 4100}}]
