import type { Secrets } from '../../config/schema.ts'
import type { Person } from '../../core/people.ts'
import { failureText } from '../../gateway/failure-text.ts'
import type { WebhookEvent } from '../messages/event.ts'
import { cut, type Message } from '../messages/message.ts'

/** No attempt lasts longer. */
export const TIMEOUT = 15_000

/** A channel that people read. Without `to`, it posts to its room. */
export interface Messenger {
  /** Returns the message's name if `update` can change it later. */
  send(message: Message, to: Person | undefined, signal: AbortSignal): Promise<string | undefined>
  update?(ref: string, message: Message, signal: AbortSignal): Promise<void>
  /** Tries the credentials without troubling anyone, and says what it found. */
  check?(signal: AbortSignal): Promise<string>
}

export interface Webhook {
  post(id: string, event: WebhookEvent, signal: AbortSignal): Promise<void>
}

export type Channel = Messenger | Webhook

interface Advice {
  /** Trying again would not help. */
  permanent?: boolean | undefined
  /** Milliseconds for which the whole channel asks to be left alone. */
  retryAfter?: number | undefined
}

export class DeliveryError extends Error {
  readonly advice: Advice

  constructor(message: string, advice: Advice = {}) {
    super(message)
    this.advice = advice
  }
}

/** A failure as it may be stored and shown: one short line without a secret. */
export function describeFailure(error: unknown, secrets: Secrets): string {
  return cut(failureText(error, secrets), 300)
}
