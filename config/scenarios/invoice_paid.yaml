# `handrail test` plays each file here on the real engine. The model and the tools answer as written below.
description: A clerk asks, someone else in finance approves, and the invoice is paid once
people:
  U0CLERK: "@finance"
  U0MANAGER: "@finance"
  U0CONTROLLER: "@controllers"
tools:
  erp.get_invoice:
    effect: read
    returns: {invoice: INV-1002, vendor: Hardware supplier, order: PO-7002, quantity: 12, amount: 4920, paid: false}
  erp.get_order: {effect: read, returns: {order: PO-7002, item: monitors, quantity: 10, amount: 4100}}
  erp.get_delivery: {effect: read, returns: {delivered: 12}}
  erp.post_payment: {returns: {receipt: PAY-1002}}
model:
  - output: {invoice: INV-1002}          # in chat, the model first collects the script's input
  - {call: erp.get_delivery, with: {order: PO-7002}}
  - output: {summary: Two more monitors were delivered than ordered.}
steps:
  - {mention: "invoice: settle INV-1002", by: U0CLERK}
  - expect:
      reason: question
      phases: [bill, order, review, approve]
      posts: Pay Hardware supplier $4,920.00 for INV-1002? Two more monitors
      writes: []
  - {click: Approve, by: U0CLERK, refused: someone else has to answer}
  - {click: Approve, by: U0MANAGER}
  - expect:
      status: completed
      phases: [pay, paid]
      writes: [{call: erp.post_payment, with: {invoice: INV-1002, amount: 4920}}]
      posts: Paid INV-1002. Receipt PAY-1002.
      output: {paid: true}
