import { z } from 'zod'
import { contextSchema, identifier } from './actions.ts'
import { moment } from './audit.ts'
import { jsonObject, timestamp } from './fields.ts'

const share = z.number().min(0).max(1).nullable()
/** To three significant digits. Null without data. */
const seconds = z.number().nullable()
const words = z.string().max(20_000)

const BOUND_HELP = 'Expected a date such as 2027-01-31, an RFC 3339 time, or an age such as 90d'
const bound = z.union([moment, z.string().regex(/^\d{1,5}[mhd]$/, BOUND_HELP)], BOUND_HELP)

/** `GET /v1/oversight`. A period holds the requests that were made in it; the default is the last 30 days. */
export const periodQuerySchema = z.strictObject({ since: bound.optional(), until: bound.optional() })
export type PeriodQuery = z.infer<typeof periodQuerySchema>

export const ENDINGS = ['approved', 'edited', 'rejected', 'answered', 'expired', 'withdrawn'] as const
export type Ending = (typeof ENDINGS)[number]

/** A request that still waits is in no count, or a count that stood still would give a drill away. */
const countsSchema = z.object({
  calls: z.int(),
  unasked: z.int(),
  denied: z.int(),
  /** Put to a person: the sum of the six endings. */
  asked: z.int(),
  /** Unedited. */
  approved: z.int(),
  edited: z.int(),
  rejected: z.int(),
  answered: z.int(),
  expired: z.int(),
  /** Cancelled, or denied on the last check. */
  withdrawn: z.int(),
})
export type Counts = z.infer<typeof countsSchema>

const secondOpinionsSchema = z.object({ answered: z.int(), disagreed: z.int(), disagreement_rate: share })

const measuresSchema = countsSchema.extend({
  /** The four rates are shares of `asked`. */
  approval_rate: share,
  edit_rate: share,
  rejection_rate: share,
  expiry_rate: share,
  /** From the request to its last decision. */
  median_seconds: seconds,
  p90_seconds: seconds,
  /** From a reviewer's first opening of the card to their decision. */
  median_reading_seconds: seconds,
  second_reviews: secondOpinionsSchema,
  incidents: z.int(),
})
export type Measures = z.infer<typeof measuresSchema>

const groupSchema = measuresSchema.extend({ name: z.string() })
export type GroupMeasures = z.infer<typeof groupSchema>

const WARNING_KINDS = ['always_approves', 'too_fast', 'burst', 'many_expire'] as const

const warningSchema = z.object({
  kind: z.enum(WARNING_KINDS),
  /** The person, or the tool and rule. */
  subject: z.string(),
  /** The evidence in a sentence. */
  text: z.string(),
  evidence: z.record(z.string(), z.number()),
  try: z.string(),
  /** When there was first enough evidence, and when there last was. */
  first_at: timestamp,
  last_at: timestamp,
})
export type Warning = z.infer<typeof warningSchema>

const catchesSchema = z.object({
  caught: z.int(),
  missed: z.int(),
  catch_rate: share,
  /** Wilson's 95% interval. */
  interval: z.tuple([z.number(), z.number()]).nullable(),
})
export type Catches = z.infer<typeof catchesSchema>

const reviewerSchema = z.object({
  name: z.string(),
  decisions: z.int(),
  approved: z.int(),
  edited: z.int(),
  rejected: z.int(),
  answered: z.int(),
  /** Requests that named this person and expired without their decision. */
  expired: z.int(),
  /** Unedited approvals as a share of `decisions`. */
  approval_rate: share,
  /** From the request to this person's decision. */
  median_seconds: seconds,
  median_reading_seconds: seconds,
  drills: catchesSchema,
  warnings: z.array(warningSchema),
  days: z.array(z.object({ date: z.iso.date(), decisions: z.int(), too_fast: z.int() })),
})
export type Reviewer = z.infer<typeof reviewerSchema>

export const reportSchema = z.object({
  since: timestamp,
  until: timestamp,
  /** The database holds made-up history. */
  simulated: z.boolean(),
  overall: measuresSchema,
  /** UTC days that had calls. */
  days: z.array(countsSchema.extend({ date: z.iso.date() })),
  tools: z.array(groupSchema),
  /** Named `TOOL rule:NAME`, `TOOL limit:NAME`, or `TOOL default`. A call counts under each that spoke. */
  rules: z.array(groupSchema),
  agents: z.array(groupSchema),
  /** Everyone for an admin or auditor; otherwise the caller alone. */
  reviewers: z.array(reviewerSchema),
  /** About tools and rules. Those about a person are in `reviewers`. */
  warnings: z.array(warningSchema),
  /** Drills that have ended. */
  drills: catchesSchema.extend({
    enabled: z.boolean(),
    unanswered: z.int(),
    flaws: z.array(catchesSchema.extend({ name: z.string() })),
    tools: z.array(catchesSchema.extend({ name: z.string() })),
  }),
})
export type Report = z.infer<typeof reportSchema>

const replayedCallSchema = z.object({
  action_id: z.string(),
  at: timestamp,
  summary: z.string(),
  was: z.enum(['rejected', 'answered', 'edited']),
  now: z.enum(['none', 'after_call']),
  /** The rules that would let it through. */
  because: z.array(z.string()),
})

const replayCountsSchema = z.object({
  calls: z.int(),
  asked_before: z.int(),
  asked_after: z.int(),
  newly_denied: z.int(),
  /** The file denied them, and now they would run unasked. */
  newly_allowed: z.int(),
  /** People rejected or edited them, and now they would run unasked. */
  unguarded: z.int(),
})
export type ReplayCounts = z.infer<typeof replayCountsSchema>

const replaySchema = replayCountsSchema.extend({
  since: timestamp,
  until: timestamp,
  simulated: z.boolean(),
  /** Their arguments are gone, so they were not judged. */
  erased: z.int(),
  tools: z.array(replayCountsSchema.extend({ name: z.string() })),
  /** The first 100. */
  unguarded_calls: z.array(replayedCallSchema),
})
export type Replay = z.infer<typeof replaySchema>

const adviceSchema = z.object({
  /** `hold` stands where a threshold would be suggested if the approvals could be trusted. */
  kind: z.enum(['threshold', 'hold', 'gate']),
  tool: z.string(),
  title: z.string(),
  text: z.string(),
  yaml: z.string().nullable(),
  replay: replayCountsSchema.nullable(),
})
export type Advice = z.infer<typeof adviceSchema>

const signOffSchema = z.object({ by: z.string(), at: timestamp, digest: z.string() })
export type SignOff = z.infer<typeof signOffSchema>

/** `GET /v1/oversight/months/{YYYY-MM}`; `last` names the month that ended last. */
export const monthlyReviewSchema = reportSchema.extend({
  month: z.string(),
  is_over: z.boolean(),
  overdue: z.array(z.object({ name: z.string(), owner: z.string().nullable(), review_by: z.iso.date() })),
  advice: z.array(adviceSchema),
  owners: z.array(z.string()),
  sign_offs: z.array(signOffSchema),
  /** Covers the figures and the advice. A sign-off names it. */
  digest: z.string(),
})
export type MonthlyReview = z.infer<typeof monthlyReviewSchema>

export const monthQuerySchema = z.strictObject({ format: z.enum(['json', 'html']).default('json') })
export const signOffRequestSchema = z.strictObject({ digest: identifier, message: words.optional() })
export type SignOffRequest = z.infer<typeof signOffRequestSchema>
export const signOffsSchema = z.object({ sign_offs: z.array(signOffSchema) })

export const incidentSchema = z.strictObject({ message: words.regex(/\S/, 'Say what went wrong') })

export const drillRequestSchema = z.strictObject({
  tool: identifier.optional(),
  template: identifier.optional(),
})
export type DrillRequest = z.infer<typeof drillRequestSchema>
export const startedDrillSchema = z.object({ action_id: z.string(), tool: z.string(), flaw: z.string() })
export type StartedDrill = z.infer<typeof startedDrillSchema>

/** Nothing in it names the action, its run, the first reviewers or their words. */
const secondReviewSchema = z.object({
  id: z.string(),
  tool: z.string(),
  agent: z.string(),
  requester: z.string().nullable(),
  summary: z.string(),
  arguments: jsonObject,
  context: contextSchema,
  reasons: z.array(z.string()),
  due_at: timestamp,
})
export type SecondReview = z.infer<typeof secondReviewSchema>

/** `GET /v1/second-reviews`: the caller's own, oldest first, 20 at most. */
export const secondReviewsSchema = z.object({ second_reviews: z.array(secondReviewSchema), count: z.int() })
export type SecondReviews = z.infer<typeof secondReviewsSchema>

export const secondOpinionSchema = z.strictObject({
  verdict: z.enum(['agree', 'disagree']),
  message: words.optional(),
})
export type SecondOpinion = z.infer<typeof secondOpinionSchema>
export const reviewedActionSchema = z.object({ action_id: z.string() })
