import { parse } from 'lossless-json'
import type { UntrustedSource } from '../../contract/inbox/card.ts'
import { isJsonObject, type Json } from '../../contract/json.ts'
import type { Action } from '../../core/action.ts'
import { possiblyUntrustedIds } from '../../store/inbox/actions.ts'
import type { Gateway } from '../gateway.ts'
import { leavesOf } from './leaves.ts'

const MOST_CALLS = 100
const MOST_CHARACTERS = 2_000_000

/** A result with its numbers as text, so that they keep every digit. */
export function parseResult(json: string, number: (digits: string) => Json = String): Json {
  return parse(json, null, { parseNumber: number, onDuplicateKey: ({ newValue }) => newValue }) as Json
}

/** What the tool said, as a person would read it: without JSON's escapes or the gateway's envelope. */
function readable({ kind, result = 'null' }: Action): string {
  let said: Json | undefined
  try {
    const parsed = parseResult(result)
    said = (kind === 'http' || kind === 'proxy') && isJsonObject(parsed) ? parsed.body : parsed
    const lines = [...leavesOf(said)].filter(
      ({ path, value }) => value !== '' && !(kind === 'process' && path === 'exit_code'),
    )
    return lines.map(({ path, value }) => (path ? `${path}: ${value}` : value)).join('\n')
  } catch {
    // Nested too deeply to walk.
    return result
  }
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
  for (const id of ids.slice(0, MOST_CALLS)) {
    const earlier = (await store.getAction(id)) as Action
    const result = tools.includes(earlier.tool)
      ? [{ source: earlier.tool, action_id: id, text: readable(earlier) }]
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
