import { createParser } from 'eventsource-parser'
import type { Problem } from '../../contract/errors.ts'
import { RPC_ERROR } from '../../contract/mcp.ts'

export interface Sending {
  /** Absent for the GET that listens for announcements. */
  body?: string
  headers: Record<string, string>
  signal?: AbortSignal | undefined
  /** Called when the answer turns out to be a stream. */
  onOpen?(): void
  /** Hears each JSON-RPC message of the answer, as text. */
  onMessage(json: string): void
}

/** The gateway turned a message away before reading its id, or could not be reached. */
export class LinkError extends Error {
  readonly code: number
  readonly data: unknown

  constructor(message: string, code: number = RPC_ERROR.internal, data?: unknown) {
    super(message)
    this.code = code
    this.data = data
  }
}

export const UNKNOWN_FATE =
  'If this was a call, it may have been made or may still be waiting: check yesonce_history before you repeat it.'

async function refusalOf(response: Response): Promise<LinkError> {
  type Body = Partial<Problem> & { error?: { code: number; message: string; data?: unknown } }
  const { detail, error } = ((await response.json().catch(() => null)) ?? {}) as Body
  if (error?.message) return new LinkError(error.message, error.code, error.data)
  if (detail) return new LinkError(`The yesonce gateway answered ${response.status}: ${detail}`)
  return new LinkError(
    `${response.url} answered ${response.status}, and not as a yesonce gateway does. ${UNKNOWN_FATE}`,
  )
}

function unreachable(url: string, error: Error): LinkError {
  const cause = error.cause as NodeJS.ErrnoException | undefined
  const fate =
    cause?.code === 'ECONNREFUSED' || cause?.code === 'ENOTFOUND'
      ? 'Nothing was sent. Is `yesonce serve` running?'
      : UNKNOWN_FATE
  return new LinkError(
    `No answer from the yesonce gateway at ${url} (${cause?.code ?? cause?.message ?? error.message}). ${fate}`,
  )
}

/** Sends one message, once. Throws a `LinkError`. */
export async function sendToGateway(
  url: string,
  { body, headers, signal, onOpen, onMessage }: Sending,
): Promise<void> {
  try {
    const response = await fetch(url, {
      method: body === undefined ? 'GET' : 'POST',
      headers: {
        ...headers,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
      },
      body,
      redirect: 'error',
      signal,
    })
    const type = response.headers.get('content-type') ?? ''
    if (response.status === 202) return await response.body?.cancel()
    if (response.ok && type.startsWith('application/json')) return onMessage(await response.text())
    if (!response.ok || !response.body || !type.startsWith('text/event-stream'))
      throw await refusalOf(response)
    onOpen?.()
    const parser = createParser({ onEvent: ({ data }) => onMessage(data) })
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) parser.feed(text)
  } catch (error) {
    throw error instanceof LinkError ? error : unreachable(url, error as Error)
  }
}
