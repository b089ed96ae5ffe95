import type { ActionView } from '../contract/actions.ts'
import type { Json } from '../contract/json.ts'
import type { ToolView } from '../contract/tools.ts'
import type { Action } from '../core/action.ts'
import { receiptId } from '../core/ids.ts'
import { messageFor } from '../core/message.ts'
import type { Caller } from '../core/people.ts'
import { RawJson } from '../core/raw-json.ts'
import { fillSentence } from '../core/template.ts'
import { timeText } from '../core/time.ts'
import type { Setup } from './gateway.ts'
import { findTool } from './judge.ts'

/** Stands for JSON text in a view. Write such a view with `stringify`, which keeps the text as it is. */
export const rawJson = (text: string | undefined): Json =>
  text === undefined ? null : (new RawJson(text) as never)

export function summaryOf(
  { policy }: Pick<Setup, 'policy'>,
  action: Pick<Action, 'tool' | 'arguments' | 'erased'>,
): string {
  const template = action.erased ? undefined : policy.tool(action.tool)?.entry.summary
  return template === undefined ? action.tool : fillSentence(template, action.arguments)
}

/** The action as the API shows it. */
export function viewOf(setup: Pick<Setup, 'policy'>, action: Action): ActionView {
  const { verdict, drill, decisions } = action
  const hasReceipt = action.dispatched_at !== undefined && action.settled_at !== undefined
  return {
    action_id: action.id,
    status: action.status,
    tool: action.tool,
    kind: action.kind,
    arguments: action.arguments,
    original_arguments: action.original_arguments,
    digest: action.digest,
    agent: action.agent,
    run_id: action.run_id,
    requester: action.requester,
    summary: summaryOf(setup, action),
    message: messageFor(action),
    approval: verdict.approval,
    reasons: verdict.reasons,
    approvers: verdict.demands.map(({ seats }) => seats),
    allowed_decisions: verdict.decisions as ActionView['allowed_decisions'],
    requires_passkey: verdict.passkey,
    policy_version: action.policy_version,
    created_at: timeText(action.created_at),
    expires_at: timeText(action.expires_at),
    decisions: decisions.map(({ type, by, at, message }) => ({
      type,
      by,
      at: timeText(at),
      message: message ?? null,
    })),
    receipt: hasReceipt
      ? {
          receipt_id: receiptId(action.id),
          approved_by: action.approved_by ?? [],
          executed_at: timeText(action.settled_at as number),
          result: rawJson(action.result),
          truncated: action.truncated,
        }
      : null,
    drill: drill &&
      decisions[0] && { flaw: drill.flaw, giveaway: drill.giveaway, caught: drill.caught === true },
    erased: action.erased,
  }
}

/** An agent gets the tools that it is granted; a person gets all. */
export function listTools(setup: Setup, caller: Caller): ToolView[] {
  return setup.toolbox.list().flatMap(({ name, description, inputSchema }): ToolView[] => {
    const rules = findTool(setup, name)?.rules
    if (!rules || (caller.kind === 'agent' && !setup.policy.isGranted(caller.name, name))) return []
    const { approval, reason, risks, owner = null, review_by = null, untrusted } = rules.entry
    return [
      {
        name,
        kind: rules.kind,
        description,
        input_schema: inputSchema,
        approval,
        reason,
        risks,
        owner,
        review_by,
        untrusted,
      },
    ]
  })
}
