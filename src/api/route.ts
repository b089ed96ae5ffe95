import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import type { z } from 'zod'
import { identifier } from '../contract/actions.ts'
import { YesonceError } from '../contract/errors.ts'
import { GATEWAY_HEADER } from '../contract/headers.ts'
import type { AgentCaller, Caller, PersonCaller } from '../core/people.ts'
import { stringify } from '../core/raw-json.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { authenticate } from '../identity/authenticate.ts'
import { readJson, validate } from './input.ts'

interface Callers {
  anyone: undefined
  /** An agent or a person. */
  caller: Caller
  agent: AgentCaller
  person: PersonCaller
}

export interface RouteInput<Who, Query, Body> {
  caller: Who
  /** The path's `:id`, or empty. */
  id: string
  params: Record<string, string>
  query: Query
  body: Body
  /** The text of the body's `verbatim` member. */
  verbatim: string | undefined
  request: FastifyRequest
  reply: FastifyReply
}

/** One description serves the router, the validation and the OpenAPI document. */
export interface Route<Access extends keyof Callers = keyof Callers, Query = unknown, Body = unknown> {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE'
  path: string
  summary: string
  access: Access
  query?: z.ZodType<Query>
  body?: z.ZodType<Body>
  /** A member of the body that is taken as text, so that its numbers keep every digit. */
  verbatim?: string
  headers?: Record<string, string>
  /** A schema, or the media type of an answer that is not JSON. */
  response?: z.ZodType | string
  /** When the answer is 202. */
  accepted?: string
  /** Returns the value to send as JSON, or `reply` if it has answered itself. */
  handle(input: RouteInput<Callers[Access], Query, Body>): Promise<unknown> | unknown
}

/** What the modules that add routes are given. */
export class Api {
  readonly app: FastifyInstance
  readonly gateway: Gateway
  readonly routes: Route[] = []

  constructor(app: FastifyInstance, gateway: Gateway) {
    this.app = app
    this.gateway = gateway
  }

  route<Access extends keyof Callers, Query = undefined, Body = undefined>(
    route: Route<Access, Query, Body>,
  ): void {
    const { gateway } = this
    this.routes.push(route as Route)
    this.app.route({
      method: route.method,
      url: route.path,
      exposeHeadRoute: false,
      async handler(request, reply) {
        const caller = route.access === 'anyone' ? undefined : await authenticate(gateway, request)
        if (caller && route.access !== 'caller' && route.access !== caller.kind) {
          throw new YesonceError(
            'forbidden',
            `This needs ${route.access === 'agent' ? "an agent's" : "a person's"} token.`,
          )
        }
        const params = request.params as Record<string, string>
        for (const name in params) validate(identifier, params[name], `The ${name} in the path`)
        const query = route.query && validate(route.query, request.query, 'The query')
        const json = route.body && readJson(gateway, request, route.verbatim)
        const body = route.body && validate(route.body, json?.value, 'The body')
        const input = {
          caller,
          id: params.id ?? '',
          params,
          query,
          body,
          verbatim: json?.verbatim,
          request,
          reply,
        }
        const answer = await route.handle(input as RouteInput<Callers[Access], Query, Body>)
        if (answer === reply) return reply
        reply
          .header('content-type', 'application/json; charset=utf-8')
          .header('cache-control', 'no-store')
          .header(GATEWAY_HEADER, '1')
        return stringify(answer ?? {})
      },
    })
  }
}
