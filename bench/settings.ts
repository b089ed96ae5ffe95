import { fileURLToPath } from 'node:url'

export const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url))

export const ECHO_SERVER = {
  command: process.execPath,
  args: ['--import', import.meta.resolve('tsx'), pathOf('echo-server.ts')],
}

/** An ordinary policy: a schema, a secret and rules. All else is the gateway's defaults. */
export function policyFor(upstream: string): Record<string, object> {
  const http = { method: 'POST', url: upstream, headers: { Authorization: 'Bearer secret:key' } }
  const input = {
    type: 'object',
    required: ['order', 'amount'],
    properties: { order: { type: 'string' }, amount: { type: 'number' } },
  }
  const refund = {
    http,
    input,
    summary: 'Refund {amount} EUR on order {order}',
    approval: 'before_call',
    reason: 'Moves money.',
    approvers: { role: 'support' },
    rules: [
      { name: 'routine', when: 'args.amount < 50', approval: 'none' },
      { name: 'large', when: 'args.amount > 500', approval: 'before_call', approvers: { role: 'finance' } },
    ],
  }
  return {
    people: { dana: { roles: ['support'] }, omar: { roles: ['finance', 'admin'] } },
    agents: { bot: { owner: 'dana', tools: ['*'] } },
    secrets: { key: { env: 'BENCH_KEY', origins: [upstream] } },
    servers: { echo: ECHO_SERVER },
    tools: {
      refund,
      slow_refund: { ...refund, expires_in: '5d' },
      look: { http, input, approval: 'none', reason: 'Read-only.' },
      echo__look: { approval: 'none', reason: 'Read-only.' },
    },
  }
}
