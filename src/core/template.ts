import type { Json, JsonObject } from '../contract/json.ts'
import { valueAt } from './paths.ts'

/** `{path}` or `{path|filter}`. Other braces are plain text. */
export const PLACEHOLDER = /\{([A-Za-z_][\w-]*(?:\.[\w-]+)*)(?:\|(\w+))?\}/g

export function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value)
}

/** Fills a sentence for people, such as a tool's `summary`. */
export function fillSentence(template: string, args: JsonObject): string {
  return template.replace(PLACEHOLDER, (_, path: string, filter: string | undefined) => {
    const value = valueAt(args, path)
    if (value === undefined) return `(no ${path})`
    if (filter !== 'cents') return asText(value)
    const [, sign, digits] = /^(-?)(\d+)$/.exec(asText(value)) ?? []
    if (digits === undefined) return `${asText(value)} cents`
    const padded = digits.padStart(3, '0')
    return `${sign}${padded.slice(0, -2)}.${padded.slice(-2)}`
  })
}
