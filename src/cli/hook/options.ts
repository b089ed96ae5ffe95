import type { HookOptions } from '../../../client/src/claude/hooks.ts'

/** How long after the hook's own limit the host's comes. */
export const GRACE_SECONDS = 30
/** With the grace, Claude Code's default timeout, so that an entry without one is safe too. */
const DEFAULT_WAIT_SECONDS = 570
const LONGEST_WAIT_SECONDS = 7 * 86_400

/** After these, the transcript is read for the model calls that it has gained. */
export const USAGE_EVENTS = ['Stop', 'SubagentStop', 'SessionEnd']

function parseWait(text: string): number {
  const seconds = Number(text)
  if (seconds > 0 && seconds <= LONGEST_WAIT_SECONDS) return seconds
  throw new Error(`--wait takes a number of seconds above 0, up to ${LONGEST_WAIT_SECONDS}.`)
}

export function parseHookOptions(args: string[]): HookOptions & { wait: number } {
  const { values } = process.getBuiltinModule('node:util').parseArgs({
    args,
    options: {
      wait: { type: 'string', default: String(DEFAULT_WAIT_SECONDS) },
      'gated-server': { type: 'string', multiple: true },
      'on-behalf-of': { type: 'string' },
      'no-evidence': { type: 'boolean' },
      // Every command takes it, and this one has no use for it.
      config: { type: 'string' },
    },
  })
  return {
    wait: parseWait(values.wait),
    gatedServers: values['gated-server'],
    onBehalfOf: values['on-behalf-of'],
    evidence: !values['no-evidence'],
  }
}
