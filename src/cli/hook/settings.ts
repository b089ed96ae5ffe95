import { HOOK_EVENTS } from '../../../client/src/claude/hooks.ts'
import { GRACE_SECONDS, parseHookOptions, USAGE_EVENTS } from './options.ts'

/** The `hooks` entry of Claude Code's settings. It names this very program, so it needs nothing on PATH. */
export function hookSettings(flags: string[]): object {
  const { wait } = parseHookOptions(flags)
  const hook = {
    type: 'command',
    command: process.execPath,
    args: [process.argv[1], 'hook', 'claude-code', ...flags],
    // Without one, `SessionEnd` gets too little time to report and end the run.
    timeout: GRACE_SECONDS,
  }
  const gate = { ...hook, timeout: Math.ceil(wait) + GRACE_SECONDS, onFailure: 'block' }
  const events = [...new Set([...HOOK_EVENTS, ...USAGE_EVENTS])]
  const entries = events.map((event) => [event, [{ hooks: [event === 'PreToolUse' ? gate : hook] }]])
  return { hooks: Object.fromEntries(entries) }
}
