import { YesonceError } from '../../contract/errors.ts'
import {
  drillRequestSchema,
  incidentSchema,
  monthlyReviewSchema,
  monthQuerySchema,
  periodQuerySchema,
  reportSchema,
  reviewedActionSchema,
  secondOpinionSchema,
  secondReviewsSchema,
  signOffRequestSchema,
  signOffsSchema,
  startedDrillSchema,
} from '../../contract/oversight.ts'
import { directoryNow } from '../../gateway/inbox/seats.ts'
import { startDrill } from '../../oversight/drills/start.ts'
import { flagIncident } from '../../oversight/incident.ts'
import { readReport, shownTo } from '../../oversight/report.ts'
import { reportHtml } from '../../oversight/review/html.ts'
import { readMonth, signOff } from '../../oversight/review/monthly.ts'
import { giveSecondOpinion, listSecondReviews } from '../../oversight/second-review.ts'
import type { Api } from '../route.ts'

export async function addRoutes(api: Api): Promise<void> {
  const { gateway } = api

  api.route({
    method: 'GET',
    path: '/v1/oversight',
    summary: 'Measures, warnings, drills and second reviews of a period',
    access: 'person',
    query: periodQuerySchema,
    response: reportSchema,
    handle: async ({ caller, query }) => shownTo(caller, await readReport(gateway, query)),
  })

  api.route({
    method: 'GET',
    path: '/v1/oversight/months/:id',
    summary: 'The monthly review, as JSON or as a self-contained HTML file',
    access: 'person',
    query: monthQuerySchema,
    response: monthlyReviewSchema,
    async handle({ caller, id, query, reply }) {
      const review = shownTo(caller, await readMonth(gateway, id))
      if (query.format === 'json') return review
      return reply
        .type('text/html; charset=utf-8')
        .header('cache-control', 'no-store')
        .header('content-disposition', `attachment; filename="yesonce-review-${review.month}.html"`)
        .send(reportHtml(review))
    },
  })

  api.route({
    method: 'POST',
    path: '/v1/oversight/months/:id/sign-off',
    summary: 'Record that an owner has read the monthly review',
    access: 'person',
    body: signOffRequestSchema,
    response: signOffsSchema,
    handle: async ({ caller, id, body }) => ({ sign_offs: await signOff(gateway, caller, id, body) }),
  })

  api.route({
    method: 'POST',
    path: '/v1/drills',
    summary: 'Start a drill now',
    access: 'person',
    body: drillRequestSchema,
    response: startedDrillSchema,
    handle({ caller, body }) {
      if (!caller.roles.includes('admin') || directoryNow(gateway).get(caller.name)?.suspended) {
        throw new YesonceError('forbidden', 'Only an admin, who is not suspended, starts a drill.')
      }
      return startDrill(gateway, caller.name, body)
    },
  })

  api.route({
    method: 'GET',
    path: '/v1/second-reviews',
    summary: 'The second reviews that you owe',
    access: 'person',
    response: secondReviewsSchema,
    handle: ({ caller }) => listSecondReviews(gateway, caller),
  })

  api.route({
    method: 'POST',
    path: '/v1/second-reviews/:id',
    summary: 'Say whether you would have approved it',
    access: 'person',
    body: secondOpinionSchema,
    response: reviewedActionSchema,
    handle: async ({ caller, id, body }) => ({
      action_id: await giveSecondOpinion(gateway, caller, id, body),
    }),
  })

  api.route({
    method: 'POST',
    path: '/v1/actions/:id/incident',
    summary: 'Flag a call that was made as an incident',
    access: 'person',
    body: incidentSchema,
    response: reviewedActionSchema,
    async handle({ caller, id, body }) {
      await flagIncident(gateway, caller, id, body.message)
      return { action_id: id }
    },
  })
}
