import { revealed } from '../../contract/inbox/reveal.ts'
import type { JsonObject } from '../../contract/json.ts'
import type { DecisionType } from '../../contract/verdict.ts'

/** What a channel shows. Every text may be an agent's, so each channel must keep it inert. */
export interface Message {
  /** The same on every attempt. */
  id: string
  title: string
  /** One line. */
  summary: string
  warnings: string[]
  lines: string[]
  /** The inbox's page for it. */
  path: string
  url: string
  label: string
  /** Set while a request waits. */
  expires_at?: number | undefined
  attachment?: { filename: string; html: string } | undefined
  card?: ChatCard | undefined
}

/** What a chat needs beyond the message to let a person decide there. */
export interface ChatCard {
  action_id: string
  digest: string
  details: { label: string; text: string }[]
  buttons: DecisionType[]
  /** Why it can be approved only in the inbox. */
  obstacle: string | undefined
  /** For the log. */
  shown: JsonObject
  /** Changes whenever `shown` or the details do. */
  fingerprint: string
}

const CUT = ' … [cut]'

/** At most `length` characters, with a mark if some are missing. */
export function cut(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length - CUT.length).toWellFormed() + CUT
}

export function isCut(text: string): boolean {
  return text.endsWith(CUT)
}

/** One line with nothing hidden, so that an agent's text cannot pass for a line of the gateway's. */
export function oneLine(text: string, length: number): string {
  const shown = revealed(text.slice(0, length + 1)).replace(/\r?\n/g, ' ⏎ ')
  return cut(text.length > length ? shown.padEnd(length + 1) : shown, length)
}

export function expiryText(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`
}

/** The lines, for channels that have no clock of their own. */
export function linesWithExpiry({ lines, expires_at }: Message): string[] {
  return expires_at === undefined
    ? lines
    : [...lines, `If nobody decides by ${expiryText(expires_at)}, it expires.`]
}
