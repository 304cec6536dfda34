# A chat agent: the model chooses among these tools, and a person approves each write.
description: Answers questions about invoices, and pays one with approval
instructions: |
  You help the finance team with invoices that failed their purchase-order match. Amounts are US dollars.
  Look things up rather than guess, and be brief.
tools:
  - erp.list_invoices
  - erp.get_invoice
  - erp.get_order
  - erp.get_delivery
  - tool: erp.post_payment
    approval: {who: ["@finance"], timeout: 4h}     # never the person who asked
limits: {rounds: 10}                     # then it stops, says so, and offers Continue
