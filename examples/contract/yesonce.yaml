people:
  ines: { roles: [legal] }
  omar: { roles: [finance] }
agents:
  contract-bot: { owner: omar, tools: [ask_legal, send_for_signature] }
tools:
  ask_legal:
    ask: true
    description: Ask the legal team, who may take days.
    summary: "{question}"
    approval: before_call
    reason: Only a lawyer can answer.
    approvers: { role: legal }
    expires_in: 5d
  send_for_signature:
    http: { method: POST, url: "https://api.example.com/signatures" }
    summary: Send the {months}-month contract with {supplier} for signature
    risks: [irreversible, visible]
    approval: before_call
    reason: Binds the company.
    approvers: { role: finance }
    expires_in: 5d
