import type { JsonObject } from '../contract/json.ts'
import { parseObject } from '../core/json-text.ts'
import { timeText } from '../core/time.ts'
import { VerificationError } from './checkpoint.ts'
import { contentHash, type Entry } from './entry.ts'
import { leafHash } from './tree.ts'

// The format of leaves and exported lines. Signed logs depend on every byte of it: it can never change.

export type Leaf = Omit<Entry, 'salt' | 'content'>

/** The type of the entry that accounts for missing content. Its fact `entries` lists their numbers. */
export const ERASED = 'content.erased'
/** The type of the entry that admits to a break with earlier checkpoints. */
export const RESTARTED = 'audit.restarted'

const LEAF_END = /(?<=,"content_hash":(?:null|"[\w-]{43}")),"leaf_hash":"([\w-]{43})"/
const SALT = /^,"salt":"([^":\\]*)","content":/

export function leafText({ seq, at, type, actor, action_id, facts, content_hash }: Leaf): string {
  const head = JSON.stringify({ seq, at: timeText(at), type, actor, action_id })
  const members = facts === '{}' ? '' : `,${facts.slice(1, -1)}`
  return `${head.slice(0, -1)}${members},"content_hash":${JSON.stringify(content_hash)}}`
}

/** `sealedHash` is the leaf's hash in the tree, so a row that was changed since is named by the verifier. */
export function lineOf(entry: Entry, sealedHash: Buffer): string {
  const content = entry.content === null ? '' : `,"salt":"${entry.salt}","content":${entry.content}`
  return `${leafText(entry).slice(0, -1)},"leaf_hash":"${sealedHash.toString('base64url')}"${content}}`
}

export function isErased(entry: Entry): boolean {
  return entry.content_hash !== null && entry.content === null
}

/** What an entry says. */
export interface Told {
  seq: number
  at: string
  type: string
  actor: string
  action_id: string | null
  facts: JsonObject
  /** JSON text. */
  content: string | null
  erased: boolean
}

/** An exported line that agrees with its own hashes. Whether it is in the log is another question. */
export interface ReadLine extends Told {
  hash: Buffer
}

/** `name` starts each complaint, such as `Entry 7`. */
export function readLine(line: string, name: string): ReadLine {
  const end = LEAF_END.exec(line)
  if (!end || !line.endsWith('}')) {
    throw new VerificationError(`${name} is not a whole line of \`yesonce audit export\` in UTF-8.`)
  }
  const leaf = `${line.slice(0, end.index)}}`
  const hash = leafHash(leaf)
  const members = hash.toString('base64url') === end[1] ? parseObject(leaf) : undefined
  if (!members) throw new VerificationError(`${name} was changed: it does not match its leaf hash.`)
  const { seq, at, type, actor, action_id, content_hash, ...facts } = members

  const rest = line.slice(end.index + end[0].length, -1)
  let content: string | null = null
  if (rest !== '') {
    const [opening = '', salt = ''] = SALT.exec(rest) ?? []
    content = rest.slice(opening.length)
    if (contentHash(salt, content) !== content_hash) {
      throw new VerificationError(`${name} was changed: its content does not match its content hash.`)
    }
  }
  const erased = content === null && content_hash !== null
  return { seq, at, type, actor, action_id, facts, content, erased, hash } as ReadLine
}

/** The numbers of the entries whose content this entry says was erased. */
export function erasedBy({ type, facts }: ReadLine): number[] {
  return type === ERASED && Array.isArray(facts.entries)
    ? facts.entries.filter((seq) => typeof seq === 'number')
    : []
}

/** A stored entry as a reader of the log meets it. Nothing is checked. */
export function told(entry: Entry): Told {
  const { seq, at, type, actor, action_id, facts, content } = entry
  return {
    seq,
    at: timeText(at),
    type,
    actor,
    action_id,
    facts: JSON.parse(facts),
    content,
    erased: isErased(entry),
  }
}
