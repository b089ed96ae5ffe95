import { hash } from 'node:crypto'
import canonicalize from 'canonicalize'
import type { Action } from './action.ts'

/** RFC 8785: the same text whatever the order of the keys. */
export function canonical(value: unknown): string {
  return canonicalize(value) ?? 'null'
}

export function sha256(text: string): string {
  return hash('sha256', text, 'base64url')
}

export function hashOf(value: unknown): string {
  return sha256(canonical(value))
}

/** Covers the action, the tool's definition and every argument. Each edit gets a new salt. */
export function digestOf(action: Pick<Action, 'id' | 'tool' | 'definition' | 'salt' | 'arguments'>): string {
  return sha256(JSON.stringify([action.salt, action.id, action.tool, action.definition, action.arguments]))
}
