import type { Context, Status } from '../contract/actions.ts'
import type { JsonObject } from '../contract/json.ts'
import type { DecisionType, ToolKind } from '../contract/verdict.ts'
import type { Group, Verdict } from './verdict.ts'

export interface Requester {
  name: string
  /** The agent's token is pinned to this person; otherwise the agent only claims it. */
  verified: boolean
}

export interface Decision {
  type: DecisionType
  by: string
  at: number
  message?: string | undefined
  /** The digest that this decision stands for: after an edit, the new one. */
  digest: string
  /** A passkey signed the digest. */
  signed?: true | undefined
}

/** More people who may fill the seats of the demand named `source`. */
export interface Escalation {
  source: string
  step: number
  to: Group[]
}

/** What a call added to a limit's bucket, kept so that it can be taken back. */
export interface Share {
  bucket: string
  amount: number
  at: number
}

export interface Drill {
  /** What is wrong with the request, such as `amount`. */
  flaw: string
  /** What a careful reader would have seen. */
  giveaway: string
  /** Where the flaw lies, such as `arguments.amount` or `context`. */
  path?: string | undefined
  /** Set by the decision that ends it. */
  caught?: boolean | undefined
}

/** One proposed call and all that became of it. Times are milliseconds since 1970. */
export interface Action {
  id: string
  status: Status
  agent: string
  run_id: string | null
  requester: Requester | null
  tool: string
  kind: ToolKind
  /** A hash of what the tool does: its URL, command or schema. */
  definition: string
  arguments: JsonObject
  original_arguments?: JsonObject | undefined
  /** Edits that later ones replaced, kept so that their redacted values are still recognised. */
  replaced_arguments?: JsonObject[] | undefined
  context?: Context | undefined
  /** Dotted paths of the arguments that stay out of the log and of notifications. */
  redact?: readonly string[] | undefined
  /** Sending the call twice does no harm, so a lost answer is a plain failure. */
  idempotent?: true | undefined
  /** Untrusted content had reached the run when this was proposed. */
  untrusted?: true | undefined
  salt: string
  digest: string
  policy_version: string
  verdict: Verdict
  /** Each limit's total with this call in it; null where it could not be worked out. */
  limit_totals?: Record<string, number | null> | undefined
  shares?: Share[] | undefined
  decisions: Decision[]
  escalations?: Escalation[] | undefined
  /** People it was passed to, who may read it whether or not they may decide it. */
  watchers?: string[] | undefined
  /** Who reviews it after the call or settles its unknown outcome, beside its approvers. */
  stewards?: Group[] | undefined
  /** Who owes it a second review, and until then must not see what the first reviewers said. */
  blind?: string | undefined
  created_at: number
  expires_at: number
  approved_by?: string[] | undefined
  /** A hash of the key of the claim that won, so that its holder can ask again after a lost reply. */
  claim?: string | undefined
  dispatched_at?: number | undefined
  /** When a dispatched call counts as lost. */
  deadline?: number | undefined
  settled_at?: number | undefined
  /** Why it ended as it did, in the gateway's words. */
  ending?: string | undefined
  /** JSON text, so that numbers keep every digit. */
  result?: string | undefined
  truncated?: true | undefined
  /** A person's account of an unknown outcome. */
  settlement?: { by: string; message: string } | undefined
  /** The action that this one undoes. */
  undoes?: string | undefined
  /** A test of the reviewer. It can never be dispatched or claimed. */
  drill?: Drill | undefined
  erased?: true | undefined
  /** Set by the store: the bulk is kept apart from the rest. */
  apart?: true | undefined
}

/** The parts of a request that may be large. */
export type Bulk = Pick<Action, 'arguments' | 'original_arguments' | 'replaced_arguments' | 'context'>

/** An action that may have been read without its bulk. */
export type Outline = Omit<Action, keyof Bulk>

export function isWhole(outline: Outline): outline is Action {
  return (outline as Partial<Action>).arguments !== undefined
}

/** What a tool's call came to. `lost` means that it was sent and no answer says what it did. */
export interface Outcome {
  status: 'executed' | 'failed' | 'lost'
  /** JSON text. */
  result?: string | undefined
  truncated?: true | undefined
  /** Why it failed or was lost: one sentence, free of secrets. */
  detail?: string | undefined
}
