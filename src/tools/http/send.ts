import type { Outcome } from '../../core/action.ts'
import { isJson, isTooDeep, onOneLine } from '../../core/json-text.ts'
import { Capture } from '../capture.ts'
import type { ToolContext } from '../context.ts'
import type { Dispatch } from '../types.ts'
import { causeOf, Exchange, type HttpRequest } from './exchange.ts'

/** Many servers label JSON wrongly; a bare `123` in plain text is still text. */
function bodyAsJson(text: string, contentType: string): string {
  const mayBeJson = contentType.includes('json') || /^\s*[[{]/.test(text)
  return mayBeJson && isJson(text) && !isTooDeep(text) ? onOneLine(text) : JSON.stringify(text)
}

function outcomeOf(status: number, contentType: string, capture: Capture, context: ToolContext): Outcome {
  const { text, truncated } = capture.read(context.scrub)
  const body = truncated ? JSON.stringify(text) : bodyAsJson(text, contentType)
  const outcome: Outcome = { status: 'executed', result: `{"status":${status},"body":${body}}` }
  if (truncated) outcome.truncated = true
  if (status < 300) return outcome
  const note = status < 400 ? ', a redirect, which is never followed' : ''
  return {
    ...outcome,
    status: status < 500 ? 'failed' : 'lost',
    detail: `The server answered ${status}${note}.`,
  }
}

export function sendHttp(request: HttpRequest, dispatch: Dispatch, context: ToolContext): Promise<Outcome> {
  return new Promise((resolve) => {
    const capture = new Capture(context.resultBytes)
    let status = 0
    let contentType = ''

    const answered = (): void => {
      clearTimeout(timer)
      resolve(outcomeOf(status, contentType, capture, context))
    }
    const broke = (cause: string, sent: boolean): void => {
      clearTimeout(timer)
      const detail = sent
        ? `The request was sent to ${request.origin}, but no whole answer came: ${cause}.`
        : `Nothing was sent, because ${request.origin} could not be reached: ${cause}.`
      resolve({ status: sent ? 'lost' : 'failed', detail: context.scrub(detail) })
    }
    const exchange = new Exchange({
      head(code, headers) {
        status = code
        contentType = String(headers['content-type'])
      },
      data(chunk) {
        capture.add(chunk)
        if (!capture.isFull) return
        exchange.stop()
        answered()
      },
      end: answered,
      error: (cause, sent) => broke(causeOf(cause), sent),
    })
    const timer = setTimeout(() => {
      exchange.stop()
      broke(`timed out after ${dispatch.timeout} ms`, exchange.sent)
    }, dispatch.timeout)

    request.headers['idempotency-key'] ??= dispatch.actionId
    exchange.start(request)
  })
}
