import { isDeepStrictEqual } from 'node:util'
import { isOpen, STATUSES, type Status } from '../contract/actions.ts'
import { type EntryView, type RecordView, recordSchema } from '../contract/audit.ts'
import type { JsonObject } from '../contract/json.ts'
import { parseObject, replaceInTokens } from '../core/json-text.ts'
import { GATEWAY } from '../core/people.ts'
import { RawJson, stringify } from '../core/raw-json.ts'
import { openCheckpoint, VerificationError, type VerifierKey } from './checkpoint.ts'
import { erasedBy, type ReadLine, readLine, type Told } from './line.ts'
import { followProof } from './tree.ts'

const DECISIONS = new Map([
  ['action.approved', 'approve'],
  ['action.edited', 'edit'],
  ['action.rejected', 'reject'],
  ['action.answered', 'respond'],
])
const OUTCOMES = new Map(
  STATUSES.filter((status) => !isOpen(status)).map((status) => [`action.${status}`, status]),
)

/** Content stays JSON text, so that long numbers keep their digits: write the view with `stringify`. */
export function entryView({ seq, at, type, actor, action_id, facts, content, erased }: Told): EntryView {
  const raw = content === null ? null : (new RawJson(content) as unknown as JsonObject)
  return { seq, at, type, actor, action_id, facts, content: raw, erased }
}

/** The last of an action's entries that says how it ended. */
export function outcomeOf(entries: readonly Told[]): { status: Status; entry: Told } | undefined {
  const entry = entries.findLast(({ type }) => OUTCOMES.has(type))
  return entry && { status: OUTCOMES.get(entry.type) as Status, entry }
}

export function decisionsIn(entries: readonly Told[]): (RecordView['decisions'][number] & { entry: Told })[] {
  return entries.flatMap((entry) => {
    const type = DECISIONS.get(entry.type)
    if (!type || entry.actor === GATEWAY) return []
    return [{ type, by: entry.actor, at: entry.at, roles: (entry.facts.roles ?? []) as string[], entry }]
  })
}

/** Everything in a record comes from its lines, except the status of an action that is still open. */
export function recordOf(
  proved: readonly { line: string; proof: string[] }[],
  checkpoint: string,
  statusIfOpen: Status,
): { record: RecordView; entries: ReadLine[] } {
  const entries = proved.map(({ line }) => readLine(line, `Entry ${/^\{"seq":(\d+)/.exec(line)?.[1] ?? '?'}`))
  const request = entries.find(({ type }) => type === 'action.requested')
  if (!request?.action_id || entries.some(({ action_id }) => action_id !== request.action_id)) {
    throw new VerificationError('A record must hold a request, and only entries about that request.')
  }
  const record = {
    action_id: request.action_id,
    tool: request.facts.tool as string,
    agent: request.actor,
    status: outcomeOf(entries)?.status ?? statusIfOpen,
    decisions: decisionsIn(entries).map(({ entry, ...decision }) => decision),
    entries: entries.map((entry, index) => ({
      ...entryView(entry),
      ...(proved[index] as (typeof proved)[number]),
    })),
    checkpoint,
  }
  return { record, entries }
}

/** JSON in a form to compare, with what parsing loses: the last digits of a long number, and a repeated key. */
function exactly(json: string): unknown {
  const tokens: string[] = []
  replaceInTokens(json, (token) => {
    tokens.push(token)
    return token
  })
  return [JSON.parse(json), tokens.length, tokens.filter((token) => /^-?[\d.]{16}/.test(token))]
}

/** Proves that each entry of a record is in the signed log, and that the rest of the record says what they say. */
export function verifyRecord(text: string, key: VerifierKey): ReadLine[] {
  const parsed = parseObject(text)
  const given = recordSchema.safeParse(parsed).data
  if (!given) throw new VerificationError('It is not a record as the gateway wrote it.')
  const { size, root } = openCheckpoint(given.checkpoint, key)
  const proved = given.entries.map(({ line, proof }) => ({ line, proof }))
  const { record, entries } = recordOf(proved, given.checkpoint, given.status)
  const explained = new Set(entries.flatMap(erasedBy))
  for (const [index, { seq, hash, erased }] of entries.entries()) {
    const proof = proved[index]?.proof.map((sibling) => Buffer.from(sibling, 'base64')) ?? []
    if (!followProof(hash, seq - 1, size, proof)?.root.equals(root)) {
      throw new VerificationError(`Entry ${Number(seq)} is not in the log that the checkpoint signed.`)
    }
    if (seq <= (entries[index - 1]?.seq ?? 0)) throw new VerificationError(`Entry ${seq} is out of order.`)
    if (erased && !explained.has(seq)) {
      throw new VerificationError(`Entry ${seq} has lost its content, and no entry says that it was erased.`)
    }
  }
  const endsUnrecorded = !isOpen(record.status) && !outcomeOf(entries) && entries[0]?.facts.drill !== true
  if (endsUnrecorded || !isDeepStrictEqual(exactly(stringify(record)), exactly(text))) {
    throw new VerificationError(
      'Its summary does not say what its entries say. If a viewer saved it, that may have rounded a long number.',
    )
  }
  return entries
}
