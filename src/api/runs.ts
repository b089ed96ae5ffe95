import type { FastifyReply } from 'fastify'
import { YesonceError } from '../contract/errors.ts'
import {
  leaseRequestSchema,
  leaseSchema,
  type RunView,
  runAgentQuerySchema,
  runEndSchema,
  runSchema,
  runSummarySchema,
  runUpdateSchema,
  stepSchema,
} from '../contract/runs.ts'
import type { Caller } from '../core/people.ts'
import { lacksResult } from '../gateway/read.ts'
import { endRun, leaseRun, readRunView, reportStep, summariseRun, updateRun } from '../gateway/runs.ts'
import { deliverOnFinish } from './actions.ts'
import type { Api } from './route.ts'

export function addRunRoutes(api: Api): void {
  const { gateway } = api
  const answer = async (
    caller: Caller,
    reply: FastifyReply,
    id: string,
    agent = caller.name,
  ): Promise<RunView> => {
    const { view, actions } = await readRunView(gateway, caller, { agent, id })
    deliverOnFinish(
      gateway,
      caller,
      reply,
      actions.filter((action) => !lacksResult(action)),
    )
    return view
  }

  api.route({
    method: 'PUT',
    path: '/v1/runs/:id',
    summary: 'Start a run, or set its deadline and saved state.',
    access: 'agent',
    body: runUpdateSchema,
    verbatim: 'state',
    response: runSchema,
    async handle({ caller, id, body, verbatim, reply }) {
      await updateRun(gateway, caller, id, body, verbatim)
      return answer(caller, reply, id)
    },
  })
  api.route({
    method: 'GET',
    path: '/v1/runs/:id',
    summary: 'Read a run with its actions. A person also names its agent.',
    access: 'caller',
    query: runAgentQuerySchema,
    response: runSchema,
    handle({ caller, id, query, reply }) {
      if (caller.kind === 'person' && query.agent === undefined) {
        throw new YesonceError('invalid_request', 'Run ids are per agent. Add ?agent=NAME.')
      }
      return answer(caller, reply, id, query.agent)
    },
  })
  api.route({
    method: 'POST',
    path: '/v1/runs/:id/steps',
    summary: 'Report a model call, with its tokens and cost, or a note.',
    access: 'agent',
    body: stepSchema,
    response: runSummarySchema,
    handle: async ({ caller, id, body }) =>
      summariseRun(gateway, await reportStep(gateway, caller, id, body)),
  })
  api.route({
    method: 'POST',
    path: '/v1/runs/:id/lease',
    summary: 'Take, renew or give up the lease by which one worker continues a run.',
    access: 'agent',
    body: leaseRequestSchema,
    response: leaseSchema,
    handle: async ({ caller, id, body }) => ({ granted: await leaseRun(gateway, caller, id, body) }),
  })
  api.route({
    method: 'POST',
    path: '/v1/runs/:id/end',
    summary: 'End a run. Its open actions expire.',
    access: 'agent',
    body: runEndSchema,
    response: runSchema,
    async handle({ caller, id, body, reply }) {
      await endRun(gateway, { agent: caller.name, id }, { ...body, by: caller.name }, caller.pinnedTo)
      return answer(caller, reply, id)
    },
  })
}
