import { watchdog } from '../../../client/src/backoff.ts'
import { ClaudeSession, type HookEvent, type Notes } from '../../../client/src/claude/hooks.ts'
import { Yesonce } from '../../../client/src/client.ts'
import { messageOf } from '../../../client/src/errors.ts'
import { plainFetch } from '../plain-fetch.ts'
import { fileNotes } from './notes.ts'
import { GRACE_SECONDS, parseHookOptions, USAGE_EVENTS } from './options.ts'
import type { Transcripts } from './transcript.ts'

// An ES import of a built-in module loads all its lazy parts too.
const { readFileSync } = process.getBuiltinModule('node:fs')

/** Claude Code runs the tool after any failure but this exit code. */
const BLOCK = 2
const OTHER_COMMANDS = [undefined, 'settings', 'policy', 'help', '-h']

export async function runHook([host, ...flags]: string[]): Promise<void> {
  if (OTHER_COMMANDS.includes(host)) return (await import('../program.ts')).runProgram()
  let failureCode = BLOCK
  const fail = (error: unknown): never => {
    process.stderr.write(`yesonce: ${messageOf(error)}\n`)
    process.exit(failureCode)
  }
  process.on('uncaughtException', fail)
  try {
    const event = readEvent()
    // On other events, that code would throw away the user's prompt or be shown to the model as an order.
    if (event.hook_event_name !== 'PreToolUse') failureCode = 1
    if (host !== 'claude-code')
      throw new Error(`There is no hook for "${host}". Use: yesonce hook claude-code`)
    const { wait, ...options } = parseHookOptions(flags)
    setTimeout(fail, (wait + GRACE_SECONDS / 2) * 1000, 'The hook ran out of time.').unref()

    const stopping = new AbortController()
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(name, () => stopping.abort(new Error('The hook was stopped.')))
    }
    const patience = watchdog(wait * 1000, stopping.signal, `Nobody decided within ${wait} seconds.`)
    const yesonce = new Yesonce({ fetch: plainFetch, retryFor: 3000 })
    const notes = fileNotes(event.session_id)
    const session = new ClaudeSession(yesonce, event.session_id, notes, options)
    await meter(session, event, notes).catch(yesonce.transport.onError)
    const answer = await session.handle(event, patience.signal)
    patience.stop()
    process.stdout.write(`${JSON.stringify(answer)}\n`)
  } catch (error) {
    fail(error)
  }
}

async function meter(session: ClaudeSession, event: HookEvent & Transcripts, notes: Notes): Promise<void> {
  const { hook_event_name: name } = event
  if (name === 'UserPromptSubmit' && !notes.get('since')) notes.set('since', String(Date.now()))
  const since = USAGE_EVENTS.includes(name) && notes.get('run') && notes.get('since')
  if (since) await (await import('./transcript.ts')).reportUsage(session.run, event, notes, Number(since))
}

function readEvent(): HookEvent {
  const help = 'Expected the JSON input of a Claude Code hook on standard input.'
  let event: Partial<HookEvent> | null
  try {
    event = JSON.parse(readFileSync(0, 'utf8'))
  } catch {
    throw new Error(help)
  }
  if (typeof event?.hook_event_name !== 'string' || typeof event.session_id !== 'string')
    throw new Error(help)
  return event as HookEvent
}
