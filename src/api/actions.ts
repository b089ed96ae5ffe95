import type { FastifyReply } from 'fastify'
import {
  type ActionView,
  actionPageSchema,
  actionQuerySchema,
  actionSchema,
  cancelSchema,
  claimSchema,
  decisionRequestSchema,
  isOpen,
  proposalSchema,
  resultSchema,
  settleSchema,
  waitQuerySchema,
} from '../contract/actions.ts'
import { toolListSchema } from '../contract/tools.ts'
import type { Action } from '../core/action.ts'
import type { Caller } from '../core/people.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { decideAsShown } from '../gateway/inbox/decide.ts'
import { cancel, claim, reportResult, settle } from '../gateway/lifecycle.ts'
import { propose } from '../gateway/propose.ts'
import { listActions, readAction } from '../gateway/read.ts'
import { markDelivered } from '../gateway/repeats.ts'
import { listTools, viewOf } from '../gateway/view.ts'
import { waitFor } from '../gateway/wait.ts'
import { verifyApproval } from '../identity/approval.ts'
import { idempotencyKey } from './input.ts'
import type { Api } from './route.ts'

const LONGEST_WAIT = 60

/** An outcome counts as delivered only once it has been written to the agent's open connection. */
export function deliverOnFinish(
  gateway: Gateway,
  caller: Caller,
  reply: FastifyReply,
  actions: Action[],
): void {
  if (
    caller.kind !== 'agent' ||
    !actions.some(({ verdict, status }) => verdict.approval === 'before_call' && !isOpen(status))
  )
    return
  if (!reply.raw.destroyed) reply.raw.once('finish', () => markDelivered(gateway, actions))
}

export function addActionRoutes(api: Api): void {
  const { gateway } = api
  const answer = async (
    caller: Caller,
    reply: FastifyReply,
    from: Action,
    seconds = 0,
  ): Promise<ActionView> => {
    let action = from
    if (seconds > 0 && !reply.raw.destroyed) {
      const wait = waitFor(gateway, from, seconds * 1000)
      reply.raw.once('close', wait.stop)
      action = await wait.action
    }
    deliverOnFinish(gateway, caller, reply, [action])
    return viewOf(gateway, action)
  }

  api.route({
    method: 'POST',
    path: '/v1/actions',
    summary: 'Propose a call. One that needs no approval returns with its receipt.',
    accepted: 'The action is still open',
    access: 'agent',
    headers: { 'Idempotency-Key': 'The same key always gets the same action.' },
    query: waitQuerySchema,
    body: proposalSchema,
    response: actionSchema,
    async handle({ caller, body, query, request, reply }) {
      const action = await propose(gateway, caller, body, { idempotencyKey: idempotencyKey(request) })
      const isRunningUnasked =
        action.status === 'executing' && action.kind !== 'caller' && action.verdict.approval !== 'before_call'
      const view = await answer(caller, reply, action, query.wait ?? (isRunningUnasked ? LONGEST_WAIT : 0))
      if (isOpen(view.status)) reply.code(202)
      return view
    },
  })
  api.route({
    method: 'GET',
    path: '/v1/actions',
    summary: 'List the actions that you may see, newest first.',
    access: 'caller',
    query: actionQuerySchema,
    response: actionPageSchema,
    async handle({ caller, query, reply }) {
      const { actions, next_cursor } = await listActions(gateway, caller, query)
      deliverOnFinish(gateway, caller, reply, actions)
      return { actions: actions.map((action) => viewOf(gateway, action)), next_cursor }
    },
  })
  api.route({
    method: 'GET',
    path: '/v1/actions/:id',
    summary: 'Read an action, waiting up to `wait` seconds until it settles or can be claimed.',
    access: 'caller',
    query: waitQuerySchema,
    response: actionSchema,
    handle: async ({ caller, id, query, reply }) =>
      answer(caller, reply, await readAction(gateway, caller, id), query.wait),
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/decisions',
    summary: 'Approve, edit, reject or respond to the call that has this digest.',
    access: 'caller',
    query: waitQuerySchema,
    body: decisionRequestSchema,
    response: actionSchema,
    async handle({ caller, id, body, query, reply }) {
      const passkey = body.passkey && (await verifyApproval(gateway, caller, id, body))
      return answer(caller, reply, await decideAsShown(gateway, caller, id, body, { passkey }), query.wait)
    },
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/cancel',
    summary: 'Withdraw a call that has not been sent.',
    access: 'caller',
    body: cancelSchema,
    response: actionSchema,
    handle: async ({ caller, id, body, reply }) =>
      answer(caller, reply, await cancel(gateway, caller, id, body.message)),
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/claim',
    summary: 'Use up the approval of a `caller` tool, before running it.',
    access: 'agent',
    headers: { 'Idempotency-Key': 'Names this one attempt, so that it can be repeated after a lost reply.' },
    body: claimSchema,
    response: actionSchema,
    handle: async ({ caller, id, body, request, reply }) =>
      answer(caller, reply, await claim(gateway, caller, id, body.arguments, idempotencyKey(request))),
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/result',
    summary: 'Report what a claimed call came to.',
    access: 'agent',
    body: resultSchema,
    verbatim: 'result',
    response: actionSchema,
    handle: async ({ caller, id, body, verbatim, reply }) =>
      answer(caller, reply, await reportResult(gateway, caller, id, body.status, verbatim)),
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/settle',
    summary: 'Say what became of a call whose outcome is unknown.',
    access: 'person',
    body: settleSchema,
    response: actionSchema,
    handle: async ({ caller, id, body }) =>
      viewOf(gateway, await settle(gateway, caller, id, body.status, body.message)),
  })
  api.route({
    method: 'GET',
    path: '/v1/tools',
    summary: 'List the tools: for an agent, those it is granted.',
    access: 'caller',
    response: toolListSchema,
    handle: ({ caller }) => ({ tools: listTools(gateway, caller) }),
  })
}
