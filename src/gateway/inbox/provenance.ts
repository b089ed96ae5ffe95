import type { Mark } from '../../contract/inbox/card.ts'
import type { JsonObject } from '../../contract/json.ts'
import { fold, leavesOf } from './leaves.ts'
import { type Place, search } from './search.ts'

const SHORTEST = 2
const MOST_MARKS = 500
/** A link, a mail address, an IBAN or a long number. Every repeat is bounded, which keeps matching linear. */
const DESTINATION =
  /\bhttps?:\/\/[^\s"'<>]{1,2000}[\p{L}\p{N}/]|(?<![\p{L}\p{N}.+_-])[\p{L}\p{N}.+_-]{1,64}@[\p{L}\p{N}.-]{1,250}\p{L}|\b[A-Za-z]{2}\d{2}(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b|\b\d{8,34}\b/gu

interface Value {
  path: string
  text: string
}

/** Whether a value says where something goes: a link, a mail address or an IBAN. */
export function isDestination(value: string): boolean {
  return (
    /^https?:\/\/\S+$|^[^\s@]+@[^\s@]+$/i.test(value) || /^[a-z]{2}\d{2}[a-z\d]{11,30}$/.test(fold(value))
  )
}

function isAmount(text: string): boolean {
  return /^-?\d{1,15}(\.\d{1,2})?$/.test(text)
}

/** Each value, and each destination within a longer one, under every folded form it may be written in. */
function valuesByNeedle(args: JsonObject): Map<string, Value[]> {
  const byNeedle = new Map<string, Value[]>()
  for (const { path, value } of leavesOf(args)) {
    const whole = String(value)
    for (const text of new Set([whole, ...(whole.match(DESTINATION) ?? [])])) {
      const entry = { path, text }
      const withCents = isAmount(text) && text.includes('.') ? Number(text).toFixed(2) : text
      for (const needle of new Set([fold(text), fold(withCents)])) {
        if (needle.length < SHORTEST) continue
        const values = byNeedle.get(needle)
        if (values) values.push(entry)
        else byNeedle.set(needle, [entry])
      }
    }
  }
  return byNeedle
}

/** Without case, spacing and outer punctuation. */
function spelling(text: string): string {
  const bare = text.replace(/\s/g, '').toLowerCase().normalize('NFC')
  return /[\p{L}\p{N}](?:.*[\p{L}\p{N}])?/u.exec(bare)?.[0] ?? ''
}

/**
 * Doubt keeps the mark. Where punctuation or an accent changes the meaning, the user must have written
 * just that: `pay@acme.com` does not vouch for `pay@ac-me.com`, nor `9.80` for 980.
 */
function vouches(request: string, { start, end }: Place, value: string): boolean {
  const written = request.slice(start, end)
  const goesOn =
    /[\p{L}\p{N}][.@+_-]$/u.test(request.slice(Math.max(0, start - 2), start)) ||
    /^[.@_-]?[\p{L}\p{N}]/u.test(request.slice(end, end + 2))
  if (isAmount(value)) {
    const plain = written.replace(/[,.' ](?=\d{3}(?!\d))/g, '').replace(',', '.')
    return Number(plain) === Math.abs(Number(value)) || written.replace(/[ -]/g, '') === value
  }
  if (!/[.@/]|[^ -~]/.test(value.replace(/\s/g, ''))) return true
  return spelling(written) === spelling(value) && !(goesOn && isDestination(value))
}

/** The argument values that stand in one of `sources` and not in the user's request. */
export function markProvenance(
  args: JsonObject,
  sources: readonly { text: string }[],
  userRequest: string,
): { marks: Mark[]; complete: boolean } {
  if (sources.length === 0) return { marks: [], complete: true }
  const byNeedle = valuesByNeedle(args)
  const needles = [...byNeedle.keys()].sort()
  const settled = new Set<Value>()
  const spellingsSeen = new Map<string, number>()
  search(userRequest, needles, (needle, place) => {
    // A few compact occurrences are enough; checking each against many values would not be linear.
    const seen = spellingsSeen.get(needle) ?? 0
    spellingsSeen.set(needle, seen + 1)
    if (seen >= 4 || place.end - place.start > 16 + 4 * needle.length) return
    for (const value of byNeedle.get(needle) ?? []) {
      if (vouches(userRequest, place, value.text)) settled.add(value)
    }
  })
  const marks: Mark[] = []
  let complete = true
  for (const [source, { text }] of sources.entries()) {
    const searched = search(text, needles, (needle, place) => {
      for (const value of byNeedle.get(needle) ?? []) {
        if (!settled.has(value)) marks.push({ path: value.path, value: value.text, source, ...place })
        settled.add(value)
      }
      byNeedle.delete(needle)
    })
    complete &&= searched
  }
  if (marks.length <= MOST_MARKS) return { marks, complete }
  const destinationsFirst = [true, false].flatMap((wanted) =>
    marks.filter((mark) => isDestination(mark.value) === wanted),
  )
  return { marks: destinationsFirst.slice(0, MOST_MARKS), complete: false }
}
