/** What travels over REST, under the names it has there. */

export type Json = null | boolean | number | string | Json[] | JsonObject
export type JsonObject = { [key: string]: Json }

export type Status =
  | 'pending_approval'
  | 'approved'
  | 'executing'
  | 'executed'
  | 'failed'
  | 'outcome_unknown'
  | 'rejected'
  | 'answered'
  | 'expired'
  | 'cancelled'
  | 'denied'
export type Approval = 'none' | 'after_call' | 'before_call' | 'deny'
export type ToolKind = 'http' | 'proxy' | 'process' | 'mcp' | 'caller' | 'ask'
type Requester = { name: string; verified: boolean }

export interface Action {
  action_id: string
  status: Status
  tool: string
  kind: ToolKind
  arguments: JsonObject
  /** What the agent proposed, if a person edited it. */
  original_arguments?: JsonObject
  digest: string
  agent: string
  run_id: string | null
  requester: Requester | null
  summary: string
  /** For the model: what happened and what to do next. */
  message: string
  approval: Approval
  reasons: { kind: string; name: string; approval: Approval; text: string }[]
  approvers: ({ role: string; count: number } | { person: string })[][]
  allowed_decisions: Decision['type'][]
  requires_passkey: boolean
  policy_version: string
  created_at: string
  expires_at: string
  decisions: { type: Decision['type']; by: string; at: string; message: string | null }[]
  receipt: Receipt | null
}

export interface Receipt {
  receipt_id: string
  approved_by: string[]
  executed_at: string
  /** A number that JavaScript would round arrives as a string with every digit. */
  result: Json
  truncated?: true
}

export interface ActionPage {
  actions: Action[]
  next_cursor: string | null
}

export interface ActionFilter {
  status?: Status
  tool?: string
  agent?: string
  /** Actions that this person may decide, or decided. */
  approver?: string
  run_id?: string
  since?: Date | string
  until?: Date | string
  order?: 'newest' | 'expiry'
  limit?: number
  cursor?: string
}

export type Decision = {
  /** The ids of the card's flags that the reviewer has seen. */
  acknowledged?: string[]
  passkey?: JsonObject
} & (
  | { type: 'approve' | 'reject'; message?: string }
  | { type: 'edit'; arguments: JsonObject; message?: string }
  | { type: 'respond'; message: string }
)

export interface Evidence {
  source: string
  text: string
  untrusted?: boolean
}

/** What the reviewer sees beside the call. */
export interface Context {
  goal?: string
  user_request?: string
  evidence?: Evidence[]
}

/** What a reviewer should see before deciding. The gateway's OpenAPI document has the remaining fields. */
export interface Card {
  action: Action
  if_approved: string
  if_rejected: string
  risks: string[]
  goal: string | null
  user_request: string | null
  evidence: Required<Evidence>[]
  /** Untrusted content reached this call or its run. */
  tainted: boolean
  /** Warnings. A yes lists the id of each under `acknowledged`. */
  flags: { id: string; kind: string; path: string | null; text: string }[]
  you: { can_decide: boolean; can_reject: boolean; why_not: string | null }
}

export interface ActionEvent {
  /** The cursor: pass it as `after` to go on from here. */
  seq: number
  at: string
  type: string
  action_id: string
  agent: string
  tool: string
  run_id: string | null
  /** The action's status when the event was read, which may be later than the event. */
  status: Status
}

export interface Tool {
  name: string
  kind: ToolKind
  description: string
  input_schema: JsonObject
  approval: Approval
  reason: string
  risks: string[]
  untrusted: boolean
}

export interface Step {
  /** A step sent twice under one id counts once. */
  step_id?: string
  type?: 'model' | 'note'
  model?: string
  text?: string
  input_tokens?: number
  output_tokens?: number
  /** In US dollars. */
  cost?: number
}

export interface RunEnding {
  status?: 'completed' | 'failed' | 'cancelled'
  summary?: string
}

export interface RunRecord {
  run_id: string
  agent: string
  status: 'running' | 'approval_required' | 'stopped' | 'expired' | 'completed' | 'failed' | 'cancelled'
  requester: Requester | null
  user_request: string | null
  untrusted: boolean
  usage: { model_calls: number; input_tokens: number; output_tokens: number; cost: number }
  summary: string | null
  deadline: string | null
  created_at: string
  ended_at: string | null
  state: Json
  /** Oldest first: the latest 500. */
  actions: Action[]
  steps: (Step & { at: string })[]
  /** Calls that were asked for and never took effect. */
  not_done: { action_id: string; tool: string; status: Status; summary: string }[]
}

export interface Abortable {
  signal?: AbortSignal
}
