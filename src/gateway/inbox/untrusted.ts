import type { UntrustedSource } from '../../contract/inbox/card.ts'
import type { Action } from '../../core/action.ts'
import { earlierInRun } from '../../store/inbox/actions.ts'
import type { Gateway } from '../gateway.ts'
import { leavesOfText } from './leaves.ts'
import { Pace } from './pace.ts'

const MOST_CALLS = 100
const MOST_LOOKED_AT = 10_000
const FETCH = 100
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

/** The latest earlier actions of its run that may hold untrusted content. */
async function suspectsBefore(
  { store }: Gateway,
  action: Action,
  tools: readonly string[],
  pace: Pace,
): Promise<{ ids: string[]; isAll: boolean }> {
  const ids: string[] = []
  for (let looked = 0, id = action.id; looked < MOST_LOOKED_AT && ids.length <= MOST_CALLS; looked += FETCH) {
    if (pace.isUp) await pace.rest()
    const page = await earlierInRun(store.db, { ...action, id }, tools, FETCH)
    ids.push(...page.flatMap((earlier) => (earlier.isSuspect ? [earlier.id] : [])))
    const last = page[FETCH - 1]
    if (!last) return { ids: ids.slice(0, MOST_CALLS), isAll: ids.length <= MOST_CALLS }
    id = last.id
  }
  return { ids: ids.slice(0, MOST_CALLS), isAll: false }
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
  const pace = new Pace()
  const { ids, isAll } = await suspectsBefore(gateway, action, tools, pace)
  const seen = new Set(sources.map(({ text }) => text))
  let room = MOST_CHARACTERS
  for (const id of ids) {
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
  return { sources, complete: isAll }
}
