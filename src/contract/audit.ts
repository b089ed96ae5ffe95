import { z } from 'zod'
import { identifier, pageQuery, STATUSES } from './actions.ts'
import { jsonObject, timestamp } from './fields.ts'

// Every route here is for people with the role `admin` or `auditor`; others get 403 `forbidden`.

/** A date is a whole UTC day: `since` starts with it and `until` ends with it. A time is exact, `until` excluded. */
export const moment = z.union([timestamp, z.iso.date()])

export const entrySchema = z.object({
  seq: z.int(),
  at: timestamp,
  /** Such as `action.approved`. */
  type: z.string(),
  actor: z.string(),
  action_id: z.string().nullable(),
  /** What the leaf keeps for ever, such as the tool, the digest or the approver's roles. */
  facts: jsonObject,
  /** Arguments, evidence, messages, results: an agent's or a person's text. Null if none, or erased. */
  content: jsonObject.nullable(),
  erased: z.boolean(),
})
export type EntryView = z.infer<typeof entrySchema>

/** `GET /v1/audit/entries`: newest first. */
export const entryQuerySchema = z.strictObject({
  /** A whole type, or its first word: `action.rejected` or `action`. */
  type: identifier.optional(),
  actor: identifier.optional(),
  action_id: identifier.optional(),
  /** Text anywhere in the entry, in any case. */
  q: identifier.optional(),
  since: moment.optional(),
  until: moment.optional(),
  ...pageQuery,
})
export type EntryQuery = z.infer<typeof entryQuerySchema>

export const entryPageSchema = z.object({
  entries: z.array(entrySchema),
  /** One request reads a bounded stretch of the log, so a page may be short, or empty, and still have a cursor. */
  next_cursor: z.string().nullable(),
})
export type EntryPage = z.infer<typeof entryPageSchema>

/** `GET /v1/audit/checkpoint`: the signed head of the log, covering all that came before the request. */
export const checkpointSchema = z.object({
  origin: z.string(),
  /** How many entries it covers. */
  size: z.int(),
  /** The Merkle root, in base64. */
  root: z.string(),
  signed_at: timestamp,
  /** The checkpoint file, as `yesonce audit checkpoint` prints it. */
  note: z.string(),
  /** The public key file, as `yesonce audit key` prints it. */
  key: z.string(),
  /** How many entries the archive holds; null without an archive. */
  archived: z.int().nullable(),
})
export type CheckpointView = z.infer<typeof checkpointSchema>

/**
 * `GET /v1/audit/export`: a download. `jsonl` is the whole log, which `audit verify` reads; `csv` has one row
 * a request, and takes `since` and `until`.
 */
export const exportQuerySchema = z.strictObject({
  format: z.enum(['jsonl', 'csv']).default('jsonl'),
  since: moment.optional(),
  until: moment.optional(),
})
export type ExportQuery = z.infer<typeof exportQuerySchema>

/** `GET /v1/actions/{id}/record`. Saved to a file, it can be checked by `yesonce audit verify`. */
export const recordSchema = z.object({
  action_id: z.string(),
  tool: z.string(),
  agent: z.string(),
  status: z.enum(STATUSES),
  /** Each decision, with the roles that the person held when making it. */
  decisions: z.array(
    z.object({ type: z.string(), by: z.string(), at: timestamp, roles: z.array(z.string()) }),
  ),
  entries: z.array(
    entrySchema.extend({
      /** The entry as exported: the bytes that the proof is about. */
      line: z.string(),
      /** The RFC 6962 inclusion proof, leaf to root, in base64. */
      proof: z.array(z.string()),
    }),
  ),
  /** The signed checkpoint that the proofs lead to. */
  checkpoint: z.string(),
})
export type RecordView = z.infer<typeof recordSchema>
