# mail.send_email {to, subject, body} The result is not used
description: Drafts an email to a customer, and sends it when you say so
instructions: You write short, courteous emails to customers, in plain text.
input:
  to: {type: string, format: email}
  about: string
script:
  draft:
    prompt: |-
      {% if review is defined -%}
      Revise the draft, and change only this: {{ review.reason }}
      {%- else -%}
      Draft an email to {{ input.to }} about this: {{ input.about }}
      {%- endif %}
    output:
      subject: {type: string, maxLength: 150}
      body: {type: string, maxLength: 2500}     # short enough to read on a card
    next: review
  review:
    ask: |-
      Send this? Reply to change it.
      To: {{ input.to }}
      Subject: {{ draft.subject }}

      {{ draft.body }}
    who: [requester]
    timeout: 1 day
    on_timeout: unsent
    on_message: draft                    # a reply closes this card, so its Send no longer counts
    options:
      Send: {to: send, style: primary}
      Discard: {to: unsent, style: danger}
  send:
    call: mail.send_email
    with: {to: "{{ input.to }}", subject: "{{ draft.subject }}", body: "{{ draft.body }}"}
    next: sent

  sent:
    say: "Sent to {{ input.to }}."
    result: {sent: true}
  unsent:
    say: The email was not sent.
    result: {sent: false}
