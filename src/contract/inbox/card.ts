import { z } from 'zod'
import { actionSchema, identifier } from '../actions.ts'
import { jsonObject, timestamp } from '../fields.ts'
import { outgoingSchema } from '../tools.ts'
import { APPROVALS, reasonSchema, seatSchema } from '../verdict.ts'
import { reviewSchema } from './reviews.ts'
import { switchSchema } from './switches.ts'

const FLAG_KINDS = [
  'untrusted_value',
  'unusual_amount',
  'new_recipient',
  'changed_account',
  'repeated',
  'rejected_before',
  'hidden_characters',
] as const

export const flagSchema = z.object({
  /** The same each time the card is read. A yes sends every flag's id as `acknowledged`. */
  id: z.string(),
  kind: z.enum(FLAG_KINDS),
  /** The dotted path of the argument, if it is about one. */
  path: z.string().nullable(),
  /** One sentence. It may quote an agent's text. */
  text: z.string(),
  /** The earlier action that it refers to, if the caller may see that. */
  action_id: z.string().nullable(),
})
export type Flag = z.infer<typeof flagSchema>

export const untrustedSourceSchema = z.object({
  /** The evidence's `source`, or the tool that returned it. */
  source: z.string(),
  /** The call that returned it; null for evidence. */
  action_id: z.string().nullable(),
  text: z.string(),
})
export type UntrustedSource = z.infer<typeof untrustedSourceSchema>

/** An argument's value, or a part of it, that is in untrusted content and not in the user's request. */
export const markSchema = z.object({
  /** Dotted, such as `to.0.email`. */
  path: z.string(),
  /** The value as text, or the address or number within it. */
  value: z.string(),
  /** An index into `untrusted`. */
  source: z.int(),
  /** Where it stands in that source's `text`, as for `slice`. */
  start: z.int(),
  end: z.int(),
})
export type Mark = z.infer<typeof markSchema>

export const openSeatSchema = z.object({
  /** With `count` as the number still missing. */
  seat: seatSchema,
  /** Up to 20 people who could fill it now. */
  candidates: z.array(z.string()),
})
export type OpenSeat = z.infer<typeof openSeatSchema>

/** `GET /v1/actions/{id}/card`, for people. Decide with `POST /v1/actions/{id}/decisions`. */
export const cardSchema = z.object({
  action: actionSchema,
  /** The gateway's clock, for the time left. */
  now: timestamp,
  description: z.string(),
  risks: z.array(z.string()),
  if_approved: z.string(),
  if_rejected: z.string(),
  /** The agent's own claim. */
  goal: z.string().nullable(),
  /** As the agent reported it, on the call or on its run. */
  user_request: z.string().nullable(),
  evidence: z.array(z.object({ source: z.string(), text: z.string(), untrusted: z.boolean() })),
  /** Null if the gateway does not run the tool, or the tool has changed since. */
  outgoing: outgoingSchema.nullable(),
  input_schema: jsonObject,
  /** Untrusted content reached this call or its run. */
  tainted: z.boolean(),
  /** Untrusted evidence and the run's untrusted results. */
  untrusted: z.array(untrustedSourceSchema),
  /** The run holds more than a card searches, so a value may lack its mark. */
  untrusted_incomplete: z.boolean(),
  marks: z.array(markSchema),
  /** Empty for an ordinary request. Once it no longer waits: those that its reviewers were shown. */
  flags: z.array(flagSchema),
  /** The comparison with earlier calls is catching up with the log, so a flag may be missing. */
  history_behind: z.boolean(),
  approved_by: z.array(z.string()),
  open_seats: z.array(openSeatSchema),
  /** The switches that would hold the call back even if approved. */
  held_by: z.array(switchSchema),
  you: z.object({
    /** May approve, edit or respond, as far as `action.allowed_decisions` has them. */
    can_decide: z.boolean(),
    /** Someone who has voted may still reject. */
    can_reject: z.boolean(),
    why_not: z.string().nullable(),
    voted: z.boolean(),
    can_settle: z.boolean(),
    can_review: z.boolean(),
  }),
  /** Set for an `after_call` action that someone has reviewed. */
  review: reviewSchema.nullable(),
  /** The call that `POST /v1/actions/{id}/undo` would propose, if the caller can undo this. */
  undo: z.object({ tool: z.string(), arguments: jsonObject, summary: z.string() }).nullable(),
  undoes: z.string().nullable(),
  /** The latest action proposed to undo this one. */
  undone_by: z.string().nullable(),
})
export type Card = z.infer<typeof cardSchema>

/**
 * `POST /v1/actions/{id}/preview`: what an edit would come to. It changes nothing. An edit that would be
 * invalid or denied is answered with 200 and `problem`.
 */
export const previewRequestSchema = z.strictObject({ digest: identifier, arguments: jsonObject })
export type PreviewRequest = z.infer<typeof previewRequestSchema>

export const previewSchema = z.object({
  problem: z.string().nullable(),
  summary: z.string(),
  approval: z.enum(APPROVALS),
  reasons: z.array(reasonSchema),
  /** Who must still approve once the edit has counted as its author's yes. Empty: it runs at once. */
  open_seats: z.array(openSeatSchema),
  outgoing: outgoingSchema.nullable(),
  /** Of the new arguments. The edit sends these ids as `acknowledged`. */
  flags: z.array(flagSchema),
})
export type Preview = z.infer<typeof previewSchema>

// `POST /v1/actions/{id}/undo` takes `{}` and `?wait=`, and answers with the new action.
