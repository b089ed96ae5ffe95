people:
  dana: { roles: [support] }
agents:
  refund-bot: { owner: dana, tools: [refund] }
tools:
  refund:
    http: { method: POST, url: "https://api.example.com/refunds" }
    summary: Refund {amount} EUR on order {order}
    risks: [money, irreversible]
    approval: before_call
    reason: Moves money.
