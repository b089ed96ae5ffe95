import Fastify, { type FastifyInstance } from 'fastify'
import { YesonceError } from '../contract/errors.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { requireReady } from '../gateway/health.ts'
import { addActionRoutes } from './actions.ts'
import * as audit from './audit/routes.ts'
import { addEventRoutes } from './events.ts'
import * as identity from './identity/routes.ts'
import * as inbox from './inbox/routes.ts'
import * as mcp from './mcp/routes.ts'
import { addMetricsRoute } from './metrics.ts'
import * as notify from './notify/routes.ts'
import { openApiDocument } from './openapi.ts'
import * as oversight from './oversight/routes.ts'
import { sendProblem } from './problem.ts'
import { Api } from './route.ts'
import { addRunRoutes } from './runs.ts'
import * as web from './web/routes.ts'

export async function buildServer(gateway: Gateway): Promise<FastifyInstance> {
  const app: FastifyInstance = Fastify({
    bodyLimit: gateway.loaded.config.limits.request_bytes,
    requestTimeout: 60_000,
    return503OnClosing: false,
    routerOptions: { maxParamLength: 2400 },
    frameworkErrors: (error, _request, reply) => void sendProblem(gateway, reply, error),
  })
  app.removeAllContentTypeParsers()
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body))
  app.setErrorHandler((error, _request, reply) => sendProblem(gateway, reply, error))
  app.setNotFoundHandler(() => {
    throw new YesonceError('not_found', 'There is no such route. /openapi.json lists them.')
  })

  const api = new Api(app, gateway)
  addActionRoutes(api)
  addRunRoutes(api)
  addEventRoutes(api)
  addMetricsRoute(api)
  for (const area of [identity, inbox, audit, notify, oversight, mcp, web]) await area.addRoutes(api)
  api.route({
    method: 'GET',
    path: '/healthz',
    summary: '200 when this node is ready.',
    access: 'anyone',
    async handle() {
      await requireReady(gateway)
      return { status: 'ready' }
    },
  })
  let document: object | undefined
  app.get('/openapi.json', () => {
    document ??= openApiDocument(api.routes, gateway.loaded.publicUrl)
    return document
  })
  return app
}
