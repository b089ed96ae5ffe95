import { z } from 'zod'
import { actionSchema, waitQuerySchema } from '../../contract/actions.ts'
import { cardSchema, previewRequestSchema, previewSchema } from '../../contract/inbox/card.ts'
import {
  bulkRejectSchema,
  bulkResultSchema,
  inboxPageSchema,
  inboxQuerySchema,
} from '../../contract/inbox/list.ts'
import {
  queuePageSchema,
  queueQuerySchema,
  reviewRequestSchema,
  reviewSchema,
} from '../../contract/inbox/reviews.ts'
import { runPageSchema, runQuerySchema, stopSchema, traceSchema } from '../../contract/inbox/runs.ts'
import { switchBoardSchema, switchRequestSchema } from '../../contract/inbox/switches.ts'
import { runAgentQuerySchema } from '../../contract/runs.ts'
import { previewCard, readCard } from '../../gateway/inbox/card.ts'
import { rejectMany } from '../../gateway/inbox/decide.ts'
import { listInbox } from '../../gateway/inbox/list.ts'
import { listQueue, review } from '../../gateway/inbox/reviews.ts'
import { listRuns, readTrace, stopRun } from '../../gateway/inbox/runs.ts'
import { flipSwitch, readSwitchBoard } from '../../gateway/inbox/switches.ts'
import { undo } from '../../gateway/inbox/undo.ts'
import { viewOf } from '../../gateway/view.ts'
import { waitFor } from '../../gateway/wait.ts'
import type { Api } from '../route.ts'

export async function addRoutes(api: Api): Promise<void> {
  addDecidingRoutes(api)
  addSupervisingRoutes(api)
}

function addDecidingRoutes(api: Api): void {
  const { gateway } = api
  api.route({
    method: 'GET',
    path: '/v1/inbox',
    summary: 'List what waits for you, soonest expiry first.',
    access: 'person',
    query: inboxQuerySchema,
    response: inboxPageSchema,
    handle: ({ caller, query }) => listInbox(gateway, caller, query),
  })
  api.route({
    method: 'POST',
    path: '/v1/inbox/reject',
    summary: 'Reject many actions. Each is rejected or refused on its own.',
    access: 'person',
    body: bulkRejectSchema,
    response: bulkResultSchema,
    handle: ({ caller, body }) => rejectMany(gateway, caller, body),
  })
  api.route({
    method: 'GET',
    path: '/v1/actions/:id/card',
    summary: 'Read all that a reviewer needs to decide. Your first opening is logged.',
    access: 'person',
    response: cardSchema,
    handle: ({ caller, id }) => readCard(gateway, caller, id),
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/preview',
    summary: 'See what an edit would come to, changing nothing.',
    access: 'person',
    body: previewRequestSchema,
    response: previewSchema,
    handle: ({ caller, id, body }) => previewCard(gateway, caller, id, body),
  })
}

function addSupervisingRoutes(api: Api): void {
  const { gateway } = api
  api.route({
    method: 'GET',
    path: '/v1/review-queue',
    summary: 'List unknown outcomes to settle and `after_call` actions to review.',
    access: 'person',
    query: queueQuerySchema,
    response: queuePageSchema,
    handle: ({ caller, query }) => listQueue(gateway, caller, query),
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/review',
    summary: 'Mark an `after_call` action as fine, or flag it.',
    access: 'person',
    body: reviewRequestSchema,
    response: reviewSchema,
    handle: ({ caller, id, body }) => review(gateway, caller, id, body),
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/undo',
    summary: "Propose the tool's undo call through the gate. The answer is the new action.",
    access: 'person',
    query: waitQuerySchema,
    body: z.strictObject({}),
    response: actionSchema,
    async handle({ caller, id, query, reply }) {
      const action = await undo(gateway, caller, id)
      const seconds = query.wait ?? (action.status === 'executing' ? 60 : 0)
      if (seconds === 0) return viewOf(gateway, action)
      const wait = waitFor(gateway, action, seconds * 1000)
      reply.raw.once('close', wait.stop)
      return viewOf(gateway, await wait.action)
    },
  })
  api.route({
    method: 'GET',
    path: '/v1/switches',
    summary: 'List the switches that are on, and those you may set.',
    access: 'person',
    response: switchBoardSchema,
    handle: ({ caller }) => readSwitchBoard(gateway, caller),
  })
  api.route({
    method: 'POST',
    path: '/v1/switches',
    summary: 'Set or lift a pause, a suspension or "Approve each call".',
    access: 'person',
    body: switchRequestSchema,
    response: switchBoardSchema,
    handle: ({ caller, body }) => flipSwitch(gateway, caller, body),
  })
  api.route({
    method: 'GET',
    path: '/v1/runs',
    summary: 'List the runs that you may see, newest first.',
    access: 'person',
    query: runQuerySchema,
    response: runPageSchema,
    handle: ({ caller, query }) => listRuns(gateway, caller, query),
  })
  api.route({
    method: 'GET',
    path: '/v1/runs/:id/trace',
    summary: "Read a run's steps, approvals and calls in order, and what was not done.",
    access: 'person',
    query: runAgentQuerySchema,
    response: traceSchema,
    handle: ({ caller, id, query }) => readTrace(gateway, caller, id, query.agent),
  })
  api.route({
    method: 'POST',
    path: '/v1/runs/:id/stop',
    summary: 'Stop a run. Its open calls are never made, and new ones are refused.',
    access: 'person',
    query: runAgentQuerySchema,
    body: stopSchema,
    response: traceSchema,
    handle: ({ caller, id, query, body }) => stopRun(gateway, caller, id, query.agent, body.reason),
  })
}
