import { STATUS_CODES } from 'node:http'
import type { FastifyError, FastifyReply } from 'fastify'
import { HTTP_STATUS, type Problem, YesonceError } from '../contract/errors.ts'
import type { Gateway } from '../gateway/gateway.ts'

function toRefusal({ loaded, log }: Gateway, error: unknown): YesonceError {
  if (error instanceof YesonceError) return error
  const { statusCode = 500, message } = error as FastifyError
  if (statusCode === 413) {
    return new YesonceError(
      'too_large',
      `A request holds at most ${loaded.config.limits.request_bytes} bytes.`,
    )
  }
  if (statusCode === 429) return new YesonceError('too_many', message)
  if (statusCode < 500) return new YesonceError('invalid_request', message)
  log.error({ err: error }, 'A request failed unexpectedly')
  return new YesonceError('internal', 'The gateway met an error of its own. Its log says more.')
}

export function sendProblem(gateway: Gateway, reply: FastifyReply, error: unknown): FastifyReply {
  const { code, message: detail } = toRefusal(gateway, error)
  const status = HTTP_STATUS[code]
  const problem: Problem = {
    type: 'about:blank',
    title: STATUS_CODES[status] as string,
    status,
    code,
    detail,
  }
  if (status === 401) reply.header('www-authenticate', 'Bearer')
  if (status === 503) reply.header('retry-after', '1')
  return reply.code(status).type('application/problem+json').send(JSON.stringify(problem))
}
