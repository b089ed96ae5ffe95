import { statSync } from 'node:fs'
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser'
import { parseDocument } from 'yaml'
import { readText } from '../../../config/read-text.ts'
import type { Json, JsonObject } from '../../../contract/json.ts'
import { line } from '../../inbox/text.ts'
import { objectOf } from './draft.ts'
import { wordsOf } from './names.ts'

const LARGEST = 32 * 1024 * 1024

interface Flaw {
  offset: number
  cause: string
}

/** JSON with comments and trailing commas, or YAML. An error gives a place, but none of the text: it may be a credential. */
export function readDocument(file: string): JsonObject {
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LARGEST)
    throw new Error(`${file} is larger than 32 MiB, the most that can be imported.`)
  const text = readText(file).replace(/\r\n?/g, '\n')
  const isJson = /\.jsonc?$/i.test(file) || /^\s*(?:\{|\/[/*])/.test(text)
  try {
    const { value, flaw } = isJson ? fromJson(text) : fromYaml(text)
    if (!flaw) return objectOf(value)
    const lines = text.slice(0, flaw.offset).split('\n')
    const advice = adviceOn(text.split('\n')[lines.length - 1] ?? '')
    throw new Error(`${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${flaw.cause}${advice}`)
  } catch (error) {
    throw error instanceof RangeError ? new Error(`${file} is nested too deeply.`) : error
  }
}

function fromJson(text: string): { value?: Json; flaw?: Flaw | undefined } {
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [first] = errors
  if (!first) return tree ? { value: getNodeValue(tree), flaw: repeatedKey(tree) } : {}
  const code = printParseErrorCode(first.error)
  const advice = /Escape|Unicode/.test(code) ? ' Double each backslash in a path.' : ''
  return { flaw: { offset: first.offset, cause: `Not valid JSON: ${wordsOf(code).join(' ')}.${advice}` } }
}

/** What pasting from a web page or a chat leaves behind. */
function adviceOn(faultyLine: string): string {
  if (faultyLine.startsWith('```')) return ' Remove the ``` lines.'
  return /[\u00A0\u2018-\u201F]/.test(faultyLine) ? ' Use straight quotes and plain spaces.' : ''
}

function repeatedKey({ type, children = [] }: Node): Flaw | undefined {
  const seen = new Set<string>()
  for (const child of children) {
    const key: string | undefined = type === 'object' ? child.children?.[0]?.value : undefined
    if (key !== undefined && seen.has(key))
      return { offset: child.offset, cause: `The key "${line(key)}" is there twice. Keep one.` }
    if (key !== undefined) seen.add(key)
    const inner = repeatedKey(child)
    if (inner) return inner
  }
  return undefined
}

function fromYaml(text: string): { value?: Json; flaw?: Flaw } {
  const document = parseDocument(text, { merge: true, prettyErrors: false, logLevel: 'error' })
  const [first] = document.errors
  if (!first) return { value: document.toJS({ maxAliasCount: 10_000 }) }
  return { flaw: { offset: first.pos[0], cause: `Not valid YAML: ${wordsOf(first.code).join(' ')}.` } }
}
