import { directoryOf } from '../../src/config/directory.ts'
import { parseConfig } from '../../src/config/load.ts'
import { compilePolicy } from '../../src/policy/policy.ts'

export const BASE = {
  people: {
    dana: { email: 'dana@example.com', roles: ['support'], manager: 'omar' },
    omar: { email: 'omar@example.com', roles: ['finance', 'admin'] },
    ines: { email: 'ines@example.com', roles: ['finance'] },
  },
  agents: { 'support-bot': { owner: 'dana', tools: ['*'] } },
  secrets: { billing_key: { env: 'BILLING_KEY', origins: ['https://billing.example.com'] } },
}

export const callerTool = (approval, more = {}) => ({
  caller: true,
  approval,
  reason: 'Under test.',
  ...more,
})

/** The policy of `settings` over the base, with no file and no gateway. */
export function policyOf(settings) {
  const loaded = parseConfig(JSON.stringify({ ...BASE, ...settings }, null, 1), 'yesonce.yaml')
  const policy = compilePolicy(loaded)
  const callOf = (args, more = {}) => ({
    arguments: args,
    agent: 'support-bot',
    requester: null,
    run: { id: null, untrusted: false },
    now: Date.UTC(2027, 0, 4, 12),
    ...more,
  })
  const facts = { directory: directoryOf(loaded.config), limitTotals: {}, floors: [] }
  return {
    loaded,
    policy,
    judge: (tool, args = {}, call = {}, known = {}) =>
      policy.tool(tool).judge(callOf(args, call), { ...facts, ...known }),
    probe: (tool, args = {}) => policy.tool(tool).probeLimits(callOf(args)),
  }
}
