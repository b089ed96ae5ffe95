import { createParser } from 'eventsource-parser'
import { causeOf, Exchange, type HttpRequest, type ResponseHeaders } from '../http/exchange.ts'

/** How an exchange with a Streamable HTTP server ended. */
export interface Ending {
  /** 0 if no answer began. */
  status: number
  sent: boolean
  /** The body of an answer that is no event stream. */
  body: string
  /** Set if the answer is not whole. */
  cause?: string
}

export interface AnswerListener {
  head?(status: number, headers: ResponseHeaders): void
  event(json: string): void
  end(ending: Ending): void
}

/** Sends a request whose answer is either one body or a stream of events. */
export function exchangeMessages(request: HttpRequest, largest: number, listener: AnswerListener): Exchange {
  const decoder = new TextDecoder()
  let feed: ((text: string) => void) | undefined
  let status = 0
  let body = ''
  let unfinished = 0

  const exchange = new Exchange({
    head(code, headers) {
      status = code
      listener.head?.(code, headers)
      if (!String(headers['content-type']).startsWith('text/event-stream')) return
      feed = createParser({
        onEvent({ data }) {
          unfinished = 0
          if (data) listener.event(data)
        },
        onComment() {
          unfinished = 0
        },
      }).feed
    },
    data(chunk) {
      unfinished += chunk.length
      if (unfinished > largest) {
        exchange.stop()
        return listener.end({
          status,
          sent: true,
          body: '',
          cause: `it sent a message of more than ${largest} bytes`,
        })
      }
      const text = decoder.decode(chunk, { stream: true })
      if (feed) feed(text)
      else body += text
    },
    end: () => listener.end({ status, sent: true, body }),
    error: (error, sent) => listener.end({ status, sent, body: '', cause: causeOf(error) }),
  })
  exchange.start(request)
  return exchange
}
