import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
} from 'yaml'
import { describePath, type Path, type Problem } from './problems.ts'

/** The text of a configuration: what it says, and where it says it. */
export interface Source {
  value: unknown
  /** One `file:line:column: path: text` line for each problem, in the file's order. */
  describe(problems: readonly Problem[]): string[]
  /** Throws one error that lists the problems, if there are any. */
  refuse(problems: readonly Problem[]): void
}

interface Flaw {
  offset: number
  text: string
}

/** Aliases let many tools share one block; the cap stops a file from expanding without end. */
const MOST_ALIASES = 10_000

/** Looks like a space in an editor, and makes the parser complain about some other place. */
const FALSE_SPACE = /^ *[\t\u00A0]|[:-]\u00A0/m

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  BAD_ALIAS: 'Put a pattern that starts with * in quotes.',
  TAG_RESOLVE_FAILED: 'Put text that starts with ! in quotes.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put text that contains ": " in quotes.',
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_DQ_ESCAPE: "Put text with backslashes in 'single quotes'.",
}

export function parseSource(text: string, file: string): Source {
  const lineCounter = new LineCounter()
  // The library's own check for repeated keys is quadratic and does not name the key.
  const options = { lineCounter, uniqueKeys: false, prettyErrors: false, merge: true }
  // The library does not end a line at a lone CR, so one comment would swallow the whole file.
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), options)
  const lines = (flaws: Flaw[]): string[] => [
    ...new Set(
      flaws
        .sort((a, b) => a.offset - b.offset)
        .map((flaw) => {
          const { line, col } = lineCounter.linePos(flaw.offset)
          return `${file}:${line}:${col}: ${flaw.text}`
        }),
    ),
  ]
  const syntax = [...document.errors, ...document.warnings].map(syntaxFlaw)
  const flaws = syntax.length > 0 ? syntax : misreadings(document, lineCounter)
  const offset = syntax.length > 0 ? text.search(FALSE_SPACE) : -1
  if (offset >= 0) flaws.push({ offset, text: 'A tab or a no-break space stands here. Use plain spaces.' })
  if (flaws.length > 0) throw new Error(lines(flaws).join('\n'))

  const describe = (problems: readonly Problem[]): string[] =>
    lines(
      problems.map(({ path, text }) => ({
        offset: offsetOf(document, path),
        text: path.length > 0 ? `${describePath(path)}: ${text}` : text,
      })),
    )
  return {
    value: expand(document, file),
    describe,
    refuse(problems: readonly Problem[]): void {
      if (problems.length > 0) throw new Error(describe(problems).join('\n'))
    },
  }
}

function expand(document: Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MOST_ALIASES })
  } catch (error) {
    throw new Error(`${file}:1:1: ${(error as Error).message}.`)
  }
}

function syntaxFlaw({ code, message, pos }: YAMLError): Flaw {
  const cause = code === 'MULTIPLE_DOCS' ? 'The file holds several documents. Remove the --- line' : message
  return { offset: pos[0], text: `${cause}. ${ADVICE[code] ?? ''}`.trim() }
}

/** Valid YAML that would be read as something other than what its author meant. */
function misreadings(document: Document, lineCounter: LineCounter): Flaw[] {
  const flaws: Flaw[] = []
  const anchors = new Map<string, unknown>()
  const flag = (node: unknown, text: string): void => void flaws.push({ offset: startOf(node) ?? 0, text })
  visit(document, (_, node, parents) => {
    if (isAlias(node)) {
      const target = anchors.get(node.source)
      if (!target) flag(node, `No anchor &${node.source} comes before this. ${ADVICE.BAD_ALIAS}`)
      else if (parents.some((parent) => parent === target)) flag(node, 'An alias cannot contain itself.')
      return
    }
    if (!isNode(node)) return
    if (node.anchor) anchors.set(node.anchor, node)
    if (node.tag === '!') flag(node, `YAML drops a leading "!". ${ADVICE.TAG_RESOLVE_FAILED}`)
    if (isScalar(node) && typeof node.value === 'number' && isMisread(node.value, node.source ?? '')) {
      flag(node, `The number ${node.source} would be read as ${node.value}. Put it in quotes.`)
    }
    if (!isMap(node)) return
    const seen = new Map<string, number>()
    for (const { key } of node.items) {
      if (!isScalar(key)) {
        flag(key ?? node, 'A key must be plain text. Put a value that starts with { or [ in quotes.')
        continue
      }
      const name = String(key.value)
      const first = seen.get(name)
      if (name === '__proto__') flag(key, 'The key "__proto__" is reserved. Choose another.')
      if (first === undefined) seen.set(name, startOf(key) ?? 0)
      else flag(key, `The key "${name}" is already on line ${lineCounter.linePos(first).line}. Keep one.`)
    }
  })
  return flaws
}

function isMisread(value: number, written: string): boolean {
  const losesDigits = /^[-+]?\d+$/.test(written) && !Number.isSafeInteger(value)
  return losesDigits || !Number.isFinite(value) || /^[-+]?0\d/.test(written)
}

function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined
}

/** Where the last part of `path` that the file has begins. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents
  let offset = startOf(node) ?? 0
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document)
    if (isMap(node)) {
      const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === String(step))
      offset = startOf(pair?.key) ?? offset
      node = pair?.value
    } else if (isSeq(node)) {
      node = node.items[Number(step)]
      offset = startOf(node) ?? offset
    } else if (step !== 0) break
  }
  return offset
}
