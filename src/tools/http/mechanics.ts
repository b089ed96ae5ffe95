import type { JsonObject } from '../../contract/json.ts'
import type { Mechanics, ToolContext } from '../context.ts'
import { objectionTo } from '../objection.ts'
import type { HttpRequest } from './exchange.ts'
import { sendHttp } from './send.ts'

/** With `reveal` the request holds the secrets' values; without, their names. Throws a `Refusal`. */
export type BuildRequest = (args: JsonObject, reveal: boolean) => HttpRequest

export function isReadOnly(method: string): boolean {
  return method === 'GET' || method === 'HEAD'
}

/** The request that is vetted, the one that is shown and the one that is sent come from the same function. */
export function overHttp(
  build: BuildRequest,
  context: ToolContext,
): Pick<Mechanics, 'vet' | 'preview' | 'send'> {
  return {
    vet: (args) => objectionTo(() => build(args, false)),
    preview(args) {
      const { origin, path, method, headers, body } = build(args, false)
      return { kind: 'http', method, url: origin + path, headers, body }
    },
    send: (dispatch) => sendHttp(build(dispatch.arguments, true), dispatch, context),
  }
}
