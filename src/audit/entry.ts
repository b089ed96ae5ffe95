import type { AuditEvent } from '../core/event.ts'
import { sha256 } from '../core/hash.ts'
import { stringify } from '../core/raw-json.ts'

/** An entry as it is stored. Its texts are hashed byte for byte, so they are never parsed and rewritten. */
export interface Entry {
  seq: number
  at: number
  type: string
  actor: string
  action_id: string | null
  /** The JSON text of an object. */
  facts: string
  content_hash: string | null
  /** Null, like `content`, if there was none or it was erased. */
  salt: string | null
  content: string | null
}

/** Facts stand beside these in an exported line, where a second member of the same name would hide the first. */
const OWN_MEMBERS = new Set('seq at type actor action_id content_hash leaf_hash salt content'.split(' '))

export function contentHash(salt: string, content: string): string {
  return sha256(`${salt}:${content}`)
}

export function toEntry(event: AuditEvent, seq: number, at: number, salt: string): Entry {
  for (const name in event.facts) {
    if (OWN_MEMBERS.has(name))
      throw new Error(`An entry of type ${event.type} cannot have a fact named ${name}.`)
  }
  // A tool's result is spliced in as it came. Its line breaks are mere spacing, but would split an exported line.
  const content = event.content ? stringify(event.content).replace(/[\r\n]/g, ' ') : null
  return {
    seq,
    at,
    type: event.type,
    actor: event.actor,
    action_id: event.action_id ?? null,
    facts: event.facts ? JSON.stringify(event.facts) : '{}',
    content_hash: content === null ? null : contentHash(salt, content),
    salt: content === null ? null : salt,
    content,
  }
}
