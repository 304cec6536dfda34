# erp.list_exceptions {}              gives {invoices}: a list of invoice numbers
description: Starts a run for each open invoice exception
who: ["@finance"]
script:
  open:
    call: erp.list_exceptions
    retry: 3
    next: each
  each:
    start: po_mismatch                   # under that trigger's key, so an invoice that has a run gets no second one
    for_each: "{{ open.invoices }}"
    max_items: 4000
    with: {invoice: "{{ item }}"}
    next: report
  report:
    say: "Open exceptions: {{ each.started }} started, and {{ each.existing }} already had a run."
    result: "{{ each }}"
