import type { FastifyReply, FastifyRequest } from 'fastify'
import type { Api } from '../route.ts'

type Handler = (request: FastifyRequest, reply: FastifyReply) => Promise<void>

export async function addRoutes({ app, gateway }: Api): Promise<void> {
  // The MCP SDK is slow to load, and many gateways never need it.
  let loading: Promise<Handler> | undefined
  for (const url of ['/mcp', '/mcp/', '/mcp/:server']) {
    app.route({
      method: ['GET', 'POST', 'DELETE'],
      url,
      exposeHeadRoute: false,
      async handler(request, reply) {
        loading ??= import('./endpoint.ts').then(({ endpointOf }) => endpointOf(gateway))
        await (await loading)(request, reply)
      },
    })
  }
}
