import type { Status } from '../contract/actions.ts'
import { isJsonObject, type Json, type JsonObject } from '../contract/json.ts'
import { asText } from '../core/template.ts'
import type { Told } from './line.ts'
import { decisionsIn, outcomeOf } from './record.ts'

/** Excel holds 32,767 characters a cell, and spills the rest into the next row. */
const CELL_CHARACTERS = 32_000
const FORMULA = /^[\s\p{Cf}]*[=+\-@＝＋－＠]|^\s/u

type Cell = Json | undefined

const COLUMNS = [
  'action_id',
  'requested_at',
  'agent',
  'requester',
  'requester_verified',
  'run_id',
  'tool',
  'arguments',
  'edited_arguments',
  'verdict',
  'reasons',
  'decisions',
  'messages',
  'approved_by',
  'status',
  'ended_at',
  'ended_because',
  'policy_version',
  'erased',
] as const

/** The byte order mark tells a spreadsheet that this is UTF-8. */
export const CSV_HEADER = `\ufeff${csvLine(COLUMNS)}`

/** One request as a line of CSV, from its entries, the request first. */
export function csvRow(entries: readonly Told[], statusIfOpen: Status): string {
  const request = entries[0] as Told
  const { facts } = request
  const requester = isJsonObject(facts.requester) ? facts.requester : {}
  const decisions = decisionsIn(entries)
  const outcome = outcomeOf(entries)
  const last = (type: string): Told | undefined => entries.findLast((entry) => entry.type === type)
  const ending = contentOf(outcome?.entry)
  const row: Record<(typeof COLUMNS)[number], Cell> = {
    action_id: request.action_id,
    requested_at: request.at,
    agent: request.actor,
    requester: requester.name,
    requester_verified: requester.verified,
    run_id: facts.run_id,
    tool: facts.tool,
    arguments: contentOf(request).arguments,
    edited_arguments: contentOf(last('action.edited')).arguments,
    verdict: facts.verdict,
    reasons: listed(facts.reasons),
    decisions: decisions
      .map(({ type, by, roles, at }) => `${type} by ${by} (${roles.join(', ')}) at ${at}`)
      .join('; '),
    messages: decisions
      .flatMap(({ by, entry }) =>
        [contentOf(entry).message].flatMap((text) => (text ? [`${by}: ${text}`] : [])),
      )
      .join('\n'),
    approved_by: listed(last('action.dispatched')?.facts.approved_by),
    status: outcome?.status ?? statusIfOpen,
    ended_at: outcome?.entry.at,
    ended_because: ending.reason ?? ending.message,
    policy_version: facts.policy_version,
    erased: entries.some(({ erased }) => erased),
  }
  return csvLine(COLUMNS.map((column) => row[column]))
}

function contentOf(entry: Told | undefined): JsonObject {
  return JSON.parse(entry?.content ?? '{}')
}

function listed(value: Cell): Cell {
  return Array.isArray(value) ? value.join(', ') : value
}

export function csvLine(cells: readonly Cell[]): string {
  return `${cells.map(csvCell).join(',')}\r\n`
}

function csvCell(value: Cell): string {
  let text = asText(value ?? '').replace(
    /(?!\n)[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  if (text.length > CELL_CHARACTERS)
    text = `${text.slice(0, CELL_CHARACTERS)} [cut: see the JSON Lines export]`
  return `"${FORMULA.test(text) ? "'" : ''}${text.replaceAll('"', '""')}"`
}
