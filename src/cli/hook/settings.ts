import { HOOK_EVENTS } from '../../../client/src/claude/hooks.ts'
import { DEFAULT_WAIT_SECONDS, GRACE_SECONDS, parseWait } from './options.ts'

/** The `hooks` entry of Claude Code's settings. It names this very program, so it needs nothing on PATH. */
export function hookSettings(waitText = String(DEFAULT_WAIT_SECONDS)): object {
  const wait = parseWait(waitText)
  const hook = {
    type: 'command',
    command: process.execPath,
    args: [process.argv[1], 'hook', 'claude-code', '--wait', String(wait)],
  }
  const gate = { ...hook, timeout: Math.ceil(wait) + GRACE_SECONDS, onFailure: 'block' }
  const entries = HOOK_EVENTS.map((event) => [event, [{ hooks: [event === 'PreToolUse' ? gate : hook] }]])
  return { hooks: Object.fromEntries(entries) }
}
