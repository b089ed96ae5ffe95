import type { UntrustedSource } from '../../contract/inbox/card.ts'
import type { Action } from '../../core/action.ts'
import { possiblyUntrustedIds } from '../../store/inbox/actions.ts'
import type { Gateway } from '../gateway.ts'
import { leavesOfText } from './leaves.ts'
import { Pace } from './pace.ts'

const MOST_CALLS = 100
const MOST_CHARACTERS = 2_000_000

/** What the tool said, as a person would read it: without JSON's escapes or the gateway's envelope. */
async function readable({ kind, result = 'null' }: Action, room: number, pace: Pace): Promise<string> {
  const isHttp = kind === 'http' || kind === 'proxy'
  const lines: string[] = []
  let length = -1
  for (const { path, value } of leavesOfText(result)) {
    if (pace.isUp) await pace.rest()
    const isEnvelope = isHttp ? !path.startsWith('body') : kind === 'process' && path === 'exit_code'
    if (value === '' || isEnvelope) continue
    const name = isHttp ? path.slice('body.'.length) : path
    const line = name ? `${name}: ${value}` : String(value)
    lines.push(line)
    length += line.length + 1
    if (length > room) break
  }
  return lines.join('\n')
}

function evidenceOf({ context }: Action): UntrustedSource[] {
  return (context?.evidence ?? []).flatMap(({ source, text, untrusted }) =>
    untrusted ? [{ source, action_id: null, text }] : [],
  )
}

/** The call's own untrusted evidence, then what reached its run before it, latest first. */
export async function untrustedContent(
  gateway: Gateway,
  action: Action,
): Promise<{ sources: UntrustedSource[]; complete: boolean }> {
  const { store, policy, toolbox } = gateway
  const sources = evidenceOf(action)
  if (!action.untrusted || action.run_id === null || action.erased) return { sources, complete: true }
  const tools = toolbox.list().flatMap(({ name }) => (policy.tool(name)?.entry.untrusted ? [name] : []))
  const ids = await possiblyUntrustedIds(store.db, action, tools, MOST_CALLS + 1)
  const seen = new Set(sources.map(({ text }) => text))
  let room = MOST_CHARACTERS
  const pace = new Pace()
  for (const id of ids.slice(0, MOST_CALLS)) {
    if (pace.isUp) await pace.rest()
    const earlier = (await store.getAction(id)) as Action
    const result = tools.includes(earlier.tool)
      ? [{ source: earlier.tool, action_id: id, text: await readable(earlier, room, pace) }]
      : []
    for (const source of [...result, ...evidenceOf(earlier)]) {
      if (source.text === '' || seen.has(source.text)) continue
      seen.add(source.text)
      sources.push({ ...source, text: source.text.slice(0, room) })
      room -= source.text.length
      if (room < 0) return { sources, complete: false }
    }
  }
  return { sources, complete: ids.length <= MOST_CALLS }
}
