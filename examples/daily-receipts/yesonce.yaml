people:
  omar: { roles: [finance] }
agents:
  reminder-bot: { owner: omar, tools: [send_reminder] }
tools:
  send_reminder:
    http: { method: POST, url: "https://api.example.com/reminders" }
    summary: Remind the customer of invoice {invoice}
    risks: [visible]
    approval: before_call
    reason: Customers see it.
