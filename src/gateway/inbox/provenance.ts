import type { Mark } from '../../contract/inbox/card.ts'
import type { JsonObject } from '../../contract/json.ts'
import { fold, leavesOf } from './leaves.ts'
import { Pace } from './pace.ts'
import { Finder, type Place } from './search.ts'

const SHORTEST = 2
const MOST_MARKS = 500
/** Nothing longer is compared with what the user wrote, or taken for an IBAN. */
const LONGEST_VOUCHED = 4000
/** A few compact occurrences in the user's request are enough; checking all would not be linear. */
const MOST_OCCURRENCES = 4
/** A link, a mail address, an IBAN or a long number. Every repeat is bounded, which keeps matching linear. */
const DESTINATION =
  /\bhttps?:\/\/[^\s"'<>]{1,2000}[\p{L}\p{N}/]|(?<![\p{L}\p{N}.+_-])[\p{L}\p{N}.+_-]{1,64}@[\p{L}\p{N}.-]{1,250}\p{L}|\b[A-Za-z]{2}\d{2}(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b|\b\d{8,34}\b/gu

interface Value {
  path: string
  text: string
  /** It has its mark, or the user vouches for it. */
  isSettled: boolean
}

/** Whether a value says where something goes: a link, a mail address or an IBAN. */
export function isDestination(value: string): boolean {
  if (/^https?:\/\/\S+$|^[^\s@]+@[^\s@]+$/i.test(value)) return true
  return (
    value.length >= 15 && value.length <= LONGEST_VOUCHED && /^[a-z]{2}\d{2}[a-z\d]{11,30}$/.test(fold(value))
  )
}

function isAmount(text: string): boolean {
  return /^-?\d{1,15}(\.\d{1,2})?$/.test(text)
}

/** Each value, and each destination within a longer one, under every folded form it may be written in. */
async function valuesByNeedle(args: JsonObject, pace: Pace): Promise<Map<string, Value[]>> {
  const byNeedle = new Map<string, Value[]>()
  const addUnder = (needle: string, value: Value): void => {
    if (needle.length < SHORTEST) return
    const values = byNeedle.get(needle)
    if (values) values.push(value)
    else byNeedle.set(needle, [value])
  }
  const add = (path: string, text: string): void => {
    const value = { path, text, isSettled: false }
    addUnder(fold(text), value)
    if (text.includes('.') && isAmount(text)) addUnder(fold(Number(text).toFixed(2)), value)
  }
  for (const { path, value } of leavesOf(args)) {
    const whole = String(value)
    add(path, whole)
    if (pace.isUp) await pace.rest()
    if (typeof value === 'number' || !/@|:\/\/|\d\d/.test(whole)) continue
    const seen = new Set([whole])
    for (const text of whole.match(DESTINATION) ?? []) {
      if (!seen.has(text)) add(path, text)
      seen.add(text)
      if (pace.isUp) await pace.rest()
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
  if (value.length > LONGEST_VOUCHED) return false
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

async function settleVouched(finder: Finder<Value[]>, request: string, pace: Pace): Promise<void> {
  const occurrences = new Map<Value[], Place[]>()
  await finder.search(request, (needle, values, place) => {
    const places = occurrences.get(values) ?? []
    if (places.length < MOST_OCCURRENCES && place.end - place.start <= 16 + 4 * needle.length)
      occurrences.set(values, [...places, place])
  })
  for (const [values, places] of occurrences) {
    for (const value of values) {
      value.isSettled ||= places.some((place) => vouches(request, place, value.text))
      if (pace.isUp) await pace.rest()
    }
  }
}

/** The argument values that stand in one of `sources` and not in the user's request. */
export async function markProvenance(
  args: JsonObject,
  sources: readonly { text: string }[],
  userRequest: string,
): Promise<{ marks: Mark[]; complete: boolean }> {
  if (sources.length === 0) return { marks: [], complete: true }
  const pace = new Pace()
  const byNeedle = await valuesByNeedle(args, pace)
  const finder = await Finder.of(byNeedle, pace)
  await settleVouched(finder, userRequest, pace)
  const marks: Mark[] = []
  /** Past `MOST_MARKS` only destinations are kept, and they go first. */
  const later: Mark[] = []
  let complete = true
  for (const [source, { text }] of sources.entries()) {
    const searched = await finder.search(text, (needle, values, { start, end }) => {
      byNeedle.delete(needle)
      for (const value of values) {
        if (value.isSettled) continue
        value.isSettled = true
        const mark = { path: value.path, value: value.text, source, start, end }
        if (marks.length < MOST_MARKS) marks.push(mark)
        else {
          complete = false
          if (later.length < MOST_MARKS && isDestination(value.text)) later.push(mark)
        }
      }
    })
    complete &&= searched
  }
  if (later.length === 0) return { marks, complete }
  const destinationsFirst = [true, false].flatMap((wanted) =>
    [...marks, ...later].filter((mark) => isDestination(mark.value) === wanted),
  )
  return { marks: destinationsFirst.slice(0, MOST_MARKS), complete }
}
