# The demo's policy. Each start copies it to .demo/, with the ports that are free.
listen: 127.0.0.1:7400

people:
  dana: { email: dana@example.com, roles: [support], manager: omar }
  omar: { email: omar@example.com, roles: [finance, admin] }
  ines: { email: ines@example.com, roles: [finance, auditor] }

agents:
  support-bot: { owner: dana, tools: [get_order, refund, send_email] }

secrets:
  shop_key: { file: shop.key, origins: ["http://127.0.0.1:7401"] }

tools:
  get_order:
    http:
      method: GET
      url: http://127.0.0.1:7401/orders/{order}
      headers: { Authorization: "Bearer secret:shop_key" }
    summary: Look up order {order}
    approval: none
    reason: Read-only.
    owner: dana

  refund:
    http:
      method: POST
      url: http://127.0.0.1:7401/orders/{order}/refunds
      headers: { Authorization: "Bearer secret:shop_key" }
    input:
      type: object
      required: [order, amount]
      additionalProperties: false
      properties:
        order: { type: string }
        amount: { type: number, exclusiveMinimum: 0 }
        reason: { type: string }
    summary: Refund {amount} EUR on order {order}
    if_approved: The money goes back to the customer's card and cannot be recalled.
    if_denied: No money moves. The agent is told why and can tell the customer.
    risks: [irreversible, money]
    approval: before_call
    reason: Moves money and cannot be undone.
    owner: omar
    approvers: { role: support }
    expires_in: 30m
    rules:
      - { name: routine, when: "args.amount < 50", approval: none, reason: Small refunds are routine. }
      - name: large
        when: args.amount > 500
        approval: before_call
        reason: A refund above 500 EUR needs two people from finance.
        approvers: { role: finance, count: 2 }
    limits:
      - {
          name: daily,
          sum: args.amount,
          max: 200,
          per: 24h,
          by: args.order,
          then: before_call,
          approvers: { role: finance },
        }

  send_email:
    http:
      method: POST
      url: http://127.0.0.1:7401/emails
      headers: { Authorization: "Bearer secret:shop_key" }
    input:
      type: object
      required: [to, subject, body]
      additionalProperties: false
      properties:
        to: { type: string }
        subject: { type: string }
        body: { type: string }
    summary: Email {to}
    if_approved: The mail leaves in the shop's name and cannot be taken back.
    if_denied: Nothing is sent.
    risks: [irreversible, visible]
    approval: before_call
    reason: Outsiders read it.
    owner: dana
    approvers: { role: support }
    expires_in: 30m
