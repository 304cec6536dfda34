# functions/fetch_orders.yaml
description: Finds the purchase order of each invoice
input: {invoices: {type: array, items: {type: string}}}
steps:                                   # in order; each may have when, for_each, retry, timeout
  fetch:
    for_each: "{{ input.invoices }}"
    max_items: 500
    call: erp.get_invoice                # or function.NAME
    with: {invoice: "{{ item }}"}
    retry: {attempts: 3, on: [rate_limit, server_error, timeout, network]}
    timeout: 10                          # for each attempt
  classify:
    prompt: "Is anything odd here? {{ fetch | tojson }}"
    output: {odd: boolean}
    max_iterations: 4                    # the default. Model replies, the last included: 1 to 1,024, within execution's limits
  report:
    when: classify.odd
    http: {method: POST, url: "https://audit.example.com/flags", json: {orders: "{{ fetch }}"}}
result: "{{ fetch }}"                    # the run's output
