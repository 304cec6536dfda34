description: A model that goes round in circles is stopped, and Continue lets it finish
tools:
  erp.list_invoices: {effect: read, returns: {invoices: []}}
model:
  - {call: erp.list_invoices, times: 3}
  - Nothing is unpaid.
steps:
  - fire: monday
  - expect: {reason: repeating, posts: repeating itself}
  - {click: Continue, by: U0ADMIN}
  - expect: {status: completed, posts: Nothing is unpaid.}
