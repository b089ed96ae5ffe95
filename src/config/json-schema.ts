import { z } from 'zod'
import { configSchema } from './schema.ts'

/** What an editor shows for a key. A key means the same wherever it appears, so these go by name alone. */
const HELP: Record<string, string> = {
  listen: 'Host and port to listen on.',
  public_url: 'Where people reach the gateway.',
  database: 'A SQLite file, relative to this one, or a postgres:// URL.',
  people: 'Who can decide, by name. The roles admin and auditor are built in.',
  agents: 'Who can propose calls, by name, and the tools that each is granted.',
  secrets: 'Credentials, used as secret:NAME. Agents never see their values.',
  tests: 'Calls and the verdicts that `yesonce check` expects for them.',
  approval: 'none: run and log. after_call: run, then review. before_call: wait for a yes. deny: refuse.',
  reason: 'Why, in a sentence for reviewers and the model.',
  approvers:
    "Who must approve; different people fill a list. The default is the tool's, or the agent's owner.",
  expires_in: 'How long a call waits, such as 15m (the default). Silence means no.',
  escalate: 'More people who may decide after a while.',
  input: 'A JSON Schema for the arguments. Nothing is coerced.',
  rules: "All are evaluated. The strictest match wins; with none, the tool's own approval applies.",
  when: 'A CEL condition over args, tool, agent, run and now.',
  sum: 'A CEL number to add up. Without it, calls are counted.',
  per: 'The sliding window, such as 24h.',
  then: 'The approval that applies above max.',
  risks: '`yesonce check` warns if a tool with risks is not gated.',
  redact: 'Dotted paths of arguments that stay out of the log and of notifications.',
  self_approval: 'Lets the requester approve their own call.',
  review_by: '`yesonce check` warns after this date.',
}

/** For editors. It describes the file as it is written, before defaults. */
export function configJsonSchema(): string {
  const schema = z.toJSONSchema(configSchema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema: { properties = {} } }) {
      for (const [key, property] of Object.entries(properties)) {
        if (typeof property === 'object' && HELP[key]) property.description ??= HELP[key]
      }
    },
  })
  return JSON.stringify({ title: 'yesonce.yaml', ...schema }, null, 2)
}
