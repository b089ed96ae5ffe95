people:
  dana: { roles: [support] }
agents:
  support-bot: { owner: dana, tools: [read_email, send_email] }
tools:
  read_email:
    http: { method: GET, url: "https://api.example.com/emails/{id}" }
    untrusted: true # Anyone can write to this mailbox.
    approval: none
    reason: Read-only.
  send_email:
    http: { method: POST, url: "https://api.example.com/emails" }
    summary: Send "{subject}" to {to}
    risks: [visible, egress]
    approval: before_call
    reason: Outsiders see it, and data leaves.
