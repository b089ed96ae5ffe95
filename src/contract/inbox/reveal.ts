/** A stretch of text. Joining every segment's `text` gives the original. */
export type Segment =
  | { kind: 'text'; text: string }
  | {
      kind: 'hidden' | 'bidi' | 'control' | 'padding' | 'lookalike'
      text: string
      /** Printable ASCII to show in place of `text`, such as `U+202E` or `200 line breaks`. */
      label: string
    }

export type Span = { start: number; end: number; kind: Exclude<Segment['kind'], 'text'> }

const BIDI = String.raw`\u061C\u200E\u200F\u202A-\u202E\u2066-\u2069`
const HIDDEN = String.raw`\p{Cf}\p{Cs}\p{Co}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}\u2800`
const PICTURE = String.raw`\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?`
/** Odd spaces, hyphens, slashes and stops; full-width, mathematical and phonetic letters. */
const IMITATION = String.raw`\u00A0\u1680\u2000-\u200A\u202F\u205F\u2010\u2011\u2024\u2044\u2215\u037E\u0251\u0261\u212A\u2170-\u217F\uFF10-\uFF19\uFF20-\uFF3A\uFF41-\uFF5A\u{1D400}-\u{1D7FF}`
const SPECIAL = new RegExp(
  [
    // An emoji's own joiners and selector hide nothing.
    String.raw`${PICTURE}(?:\u200D${PICTURE}){0,4}|[\d#*]\uFE0F\u20E3`,
    String.raw`(?<padding>[ \t\r\n]{2,}|^[ \t]|[ \t]$|\r(?!\n))`,
    `(?<bidi>[${BIDI}]{1,4096})`,
    String.raw`(?<control>(?:(?![\t\n\r])[\p{Cc}\u2028\u2029]){1,4096})`,
    String.raw`(?<hidden>(?:(?![${BIDI}])[${HIDDEN}]){1,4096}|\p{Mn}{5,4096})`,
    `(?<lookalike>[${IMITATION}]{1,4096})`,
  ].join('|'),
  'gu',
)

/** Cyrillic, Greek, Armenian and Cherokee letters that pass for Latin ones. */
const TWINS = 'аеорсухіјѕһӏԁԛԝАВЕКМНОРСТУХІЈЅӀԚԜαινορυϲϳΑΒΕΖΗΙΚΜΝΟΡΤΥΧօոսհցՕՏԼᎪᎬᎻᎫᏦᎷᏢᏚᎢᏔ'
const TWIN = new RegExp(`[${TWINS}]`, 'g')
const ONLY_TWINS = new RegExp(`^[${TWINS}]+$`)
const LATIN = /[A-Za-z]/
const PADDING_BREAKS = 4
const PADDING_WIDTH = 32

function count(text: string, character: string): number {
  return text.split(character).length - 1
}

/** Indentation and a blank line or two are ordinary; more can push the rest out of sight. */
function isPadding(space: string, atStart: boolean, atEnd: boolean): boolean {
  if ((atStart && /^[ \t]/.test(space)) || (atEnd && /[ \t]/.test(space.slice(-1)))) return true
  return count(space, '\n') >= PADDING_BREAKS || space.length + 3 * count(space, '\t') > PADDING_WIDTH
}

const KINDS = ['padding', 'bidi', 'control', 'hidden', 'lookalike'] as const

function* specialSpans(text: string): Generator<Span> {
  for (const { 0: found, index: start, groups } of text.matchAll(SPECIAL)) {
    const kind = KINDS.find((each) => groups?.[each] !== undefined)
    if (!kind) continue
    const end = start + found.length
    // A carriage return on its own lets a terminal overwrite the line.
    if (kind === 'padding' && /\r(?!\n)/.test(found)) yield { start, end, kind: 'control' }
    else if (kind !== 'padding' || isPadding(found, start === 0, end === text.length))
      yield { start, end, kind }
  }
}

/** Twins count in a word with Latin letters, or as a whole word in a Latin address. Russian or Greek is just text. */
function* twinSpans(text: string): Generator<Span> {
  if (text.search(TWIN) < 0) return
  for (const token of text.matchAll(/\S+/g)) {
    if (!LATIN.test(token[0]) || token[0].search(TWIN) < 0) continue
    for (const word of token[0].matchAll(/\p{L}{1,4096}/gu)) {
      if (!LATIN.test(word[0]) && !ONLY_TWINS.test(word[0])) continue
      for (const twin of word[0].matchAll(TWIN)) {
        const start = token.index + word.index + twin.index
        yield { start, end: start + 1, kind: 'lookalike' }
      }
    }
  }
}

/** Where `reveal` would split the text, in no order, found only as far as asked. */
export function* oddSpans(text: string): Generator<Span> {
  yield* twinSpans(text)
  yield* specialSpans(text)
}

function codePoints(text: string): string {
  const runs: { code: number; times: number }[] = []
  for (const character of text) {
    const code = character.codePointAt(0) as number
    const last = runs.at(-1)
    if (last?.code === code) last.times++
    else runs.push({ code, times: 1 })
  }
  return runs
    .map(
      ({ code, times }) =>
        `U+${code.toString(16).toUpperCase().padStart(4, '0')}${times > 1 ? ` x${times}` : ''}`,
    )
    .join(' ')
}

function labelOf(kind: Span['kind'], text: string): string {
  if (kind === 'padding') {
    const amounts = { 'line break': count(text, '\n'), tab: count(text, '\t'), space: count(text, ' ') }
    return Object.entries(amounts)
      .filter(([, amount]) => amount > 0)
      .map(([noun, amount]) => `${amount} ${noun}${amount === 1 ? '' : 's'}`)
      .join(', ')
  }
  // Unicode's tag characters spell ASCII that a model reads and a person cannot.
  if (/^[\u{E0020}-\u{E007E}]+$/u.test(text)) {
    const spelt = [...text].map((tag) => String.fromCharCode((tag.codePointAt(0) as number) - 0xe0000))
    return `hidden text: ${spelt.join('')}`
  }
  return codePoints(text)
}

/**
 * Splits text so that all a reader could miss or misread stands in a segment of its own. Segments of kind
 * `text` hold no control character but tab, line feed and CRLF.
 */
export function reveal(text: string): Segment[] {
  const segments: Segment[] = []
  let done = 0
  const spans = [...oddSpans(text)].sort((a, b) => a.start - b.start)
  for (const { start, end, kind } of spans) {
    if (start > done) segments.push({ kind: 'text', text: text.slice(done, start) })
    const found = text.slice(start, end)
    segments.push({ kind, text: found, label: labelOf(kind, found) })
    done = end
  }
  if (done < text.length) segments.push({ kind: 'text', text: text.slice(done) })
  return segments
}

/** `reveal` as plain text, for terminals and chat: `pаy` becomes `pа⟦U+0430⟧y`. */
export function revealed(text: string): string {
  return reveal(text)
    .map((segment) => {
      if (segment.kind === 'text') return segment.text
      return `${segment.kind === 'lookalike' ? segment.text : ''}⟦${segment.label}⟧`
    })
    .join('')
}
