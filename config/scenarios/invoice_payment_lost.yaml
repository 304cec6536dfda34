description: A payment whose result never comes is not sent again. A person says whether it happened
like: invoice_paid
tools:
  erp.post_payment: {fault: timeout}
steps:
  - {mention: "invoice: settle INV-1002", by: U0CLERK}
  - {click: Approve, by: U0MANAGER}
  - expect: {reason: unknown_outcome, writes: [erp.post_payment]}
  - {click: It happened, by: U0MANAGER}
  - expect: {status: completed, posts: Paid INV-1002. Receipt unknown., writes: []}
