import { createHmac } from 'node:crypto'
import { isJsonObject, type Json } from '../contract/json.ts'
import type { Action } from '../core/action.ts'
import { replaceInTokens } from '../core/json-text.ts'
import { valueAt } from '../core/paths.ts'
import { RawJson } from '../core/raw-json.ts'
import { asText } from '../core/template.ts'
import { echoFinder } from './echoes.ts'

/** A long value is looked for by its head, so that a megabyte of it does not stall the gate. In characters. */
const HEAD = { longest: 1024, shortest: 32, together: 65_536 }

type Content = Record<string, unknown>
type Redacting = Pick<Action, 'redact' | 'salt' | 'arguments' | 'original_arguments' | 'replaced_arguments'>

/**
 * Replaces the action's redacted values, wherever they appear in `content`, by `[redacted:HASH]`. Members
 * whose names end in `arguments` are read as sets of arguments, so their values at those paths go too. The
 * hash is keyed with the action's salt, which is never logged, so nobody can test guesses against the log.
 */
export function redactContent(content: Content, action: Redacting): Content {
  const paths = action.redact
  if (!paths?.length) return content

  const argumentKeys = Object.keys(content).filter((key) => key.endsWith('arguments'))
  const sets = [
    action.arguments,
    action.original_arguments,
    ...(action.replaced_arguments ?? []),
    ...argumentKeys.map((key) => content[key] as Json),
  ]
  const values = sets.flatMap((set) => paths.flatMap((path) => leavesOf(valueAt(set, path))))
  const mask = (value: string): string =>
    `[redacted:${createHmac('sha256', action.salt).update(value).digest('hex').slice(0, 32)}]`
  const scrub = textScrubber([...new Set(values)], mask)

  const walk = (value: unknown, hidden: readonly string[][]): unknown => {
    if (hidden.some((path) => path.length === 0)) return mask(asText(value as Json))
    const below = (key: string): string[][] =>
      hidden.filter((path) => path[0] === key).map((path) => path.slice(1))
    if (typeof value === 'string') return scrub(value)
    if (typeof value === 'number') return scrubNumber(String(value), scrub) ?? value
    if (value instanceof RawJson) return new RawJson(replaceInTokens(value.text, scrub))
    if (Array.isArray(value)) return value.map((item, index) => walk(item, below(String(index))))
    if (!isJsonObject(value)) return value
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [scrub(key), walk(item, below(key))]),
    )
  }
  const split = paths.map((path) => path.split('.'))
  return Object.fromEntries(
    Object.entries(content).map(([key, value]) => [
      key,
      walk(value, argumentKeys.includes(key) ? split : []),
    ]),
  )
}

/** The texts and numbers in a value. `true`, `false` and `null` are too common to hunt for. */
export function leavesOf(value: Json | undefined): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(leavesOf) : []
}

function textScrubber(values: string[], mask: (value: string) => string): (text: string) => string {
  const spellings = values.flatMap((value) => {
    const query = new URLSearchParams({ v: value }).toString().slice(2)
    const forms = new Set([value, JSON.stringify(value).slice(1, -1), query, query.replaceAll('+', '%20')])
    return [...forms].map((form) => ({ form, value }))
  })
  const length = Math.min(HEAD.longest, Math.max(HEAD.shortest, Math.floor(HEAD.together / spellings.length)))
  const find = echoFinder(spellings.map(({ form }) => form.slice(0, length)))
  const masks: string[] = []
  return (text) => {
    let scrubbed = ''
    let from = 0
    for (const { start, end, index } of find(text)) {
      if (end <= from) continue
      const { form, value } = spellings[index] as (typeof spellings)[number]
      masks[index] ??= mask(value)
      scrubbed += text.slice(from, start) + masks[index]
      // Where only the head of a long value is certain, all that follows it goes too.
      if (form.length <= length) from = end
      else
        from =
          start >= from && text.startsWith(form, start) ? Math.max(end, start + form.length) : text.length
    }
    return scrubbed + text.slice(from)
  }
}

function scrubNumber(digits: string, scrub: (text: string) => string): string | undefined {
  const scrubbed = scrub(digits)
  return scrubbed === digits ? undefined : scrubbed
}
