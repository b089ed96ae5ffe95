export const AGENT = 'assistant'

/** What every new configuration starts with. */
export const BASICS = `listen: 127.0.0.1:7400
database: data/yesonce.db        # or a postgres:// URL

# Who can decide. The roles admin and auditor are built in; others are yours.
people:
  me: { roles: [admin] }

# Who can propose calls. An agent's owner approves when a tool names nobody else.
agents:
  ${AGENT}: { owner: me, tools: ["*"] }
`

export const LEGEND = `# approval is one of:
#   none         run and log           before_call  wait for a yes; silence means no
#   after_call   run, then review      deny         refuse
`

/** Works as it stands: it needs no secret, no network and no other service. */
export const STARTER = `#
# yesonce check                                validates this file and runs its tests
# yesonce explain add_note '{"text": "Hi"}'    shows the verdict on one call

${BASICS}
# The gateway holds the credentials, and sends each only to its origins.
# secrets:
#   billing_key: { env: BILLING_KEY, origins: ["https://billing.example.com"] }

${LEGEND}tools:
  get_time:
    description: The current date and time, in UTC.
    process: { command: [date, -u] }
    approval: none
    reason: Read-only.

  add_note:
    description: Adds a note to notes.jsonl.
    process: { command: [tee, -a, notes.jsonl] }     # the arguments arrive on standard input
    input:
      type: object
      required: [text]
      properties: { text: { type: string } }
      additionalProperties: false
    summary: Add the note "{text}"
    approval: before_call
    reason: Changes a file.
    owner: me
    expires_in: 15m
    rules:                       # all are evaluated, and the strictest match wins
      - name: passwords
        when: args.text.matches("(?i)password")
        approval: deny
        reason: Passwords do not belong in notes.
    limits:
      - { name: storm, max: 20, per: 1m, then: deny }

  ask_me:
    description: Ask a person, and wait for the answer.
    ask: true
    approval: before_call
    reason: Only a person can answer.
    expires_in: 1d

  # refund:
  #   http:
  #     method: POST
  #     url: https://billing.example.com/orders/{order}/refunds
  #     headers: { Authorization: "Bearer secret:billing_key" }
  #   input:
  #     type: object
  #     required: [order, amount]
  #     properties: { order: { type: string }, amount: { type: number, exclusiveMinimum: 0 } }
  #   summary: Refund {amount} EUR on order {order}
  #   risks: [irreversible, money]
  #   approval: before_call
  #   reason: Moves money and cannot be undone.
  #   rules:
  #     - { name: routine, when: args.amount < 50, approval: none }
  #   limits:
  #     - { name: daily, sum: args.amount, max: 200, per: 24h, then: before_call }

# What you expect of the policy. No tool runs.
tests:
  - { tool: get_time, expect: none }
  - { tool: add_note, arguments: { text: Buy milk }, expect: before_call }
  - { tool: add_note, arguments: { text: My password is 1234 }, expect: deny, because: [passwords] }
`
