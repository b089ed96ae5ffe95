people:
  omar: { roles: [finance] }
agents:
  invoice-bot: { owner: omar, tools: [get_invoice, pay_invoice] }
tools:
  get_invoice:
    http: { method: GET, url: "https://api.example.com/invoices/{invoice}" }
    approval: none
    reason: Read-only.
  pay_invoice:
    http: { method: POST, url: "https://api.example.com/payments" }
    input:
      type: object
      required: [invoice, amount]
      properties: { invoice: { type: string }, amount: { type: number } }
    summary: Pay {amount} EUR on invoice {invoice}
    risks: [money, irreversible]
    approval: before_call
    reason: Moves money.
    approvers: { role: finance }
    expires_in: 3d
    limits:
      - { name: once, max: 1, per: 365d, by: args.invoice, then: deny }
