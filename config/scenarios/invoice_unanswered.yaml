description: Silence never approves. The question goes to the controllers, and then lapses
like: invoice_paid                       # the same people and tools
model:
  - output: {summary: Two more monitors were billed than ordered.}
steps:
  - {fire: po_mismatch, input: {invoice: INV-1002}}
  - wait: 4h
  - expect: {reason: question, phases: [bill, order, review, approve, escalate]}
  - {click: Approve, by: U0MANAGER, refused: who may answer}
  - wait: 1 day
  - expect: {status: completed, posts: [Reminder, INV-1002 was not paid.], writes: [], output: {paid: false}}
