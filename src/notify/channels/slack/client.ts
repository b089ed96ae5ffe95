import {
  type Logger,
  LogLevel,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebClient,
  type WebClientOptions,
} from '@slack/web-api'
import { DeliveryError, TIMEOUT } from '../channel.ts'

/** Errors about one message or one person. The others, such as a revoked token, can be mended. */
const FINAL = new Set([
  'users_not_found',
  'user_not_found',
  'user_disabled',
  'cannot_dm_bot',
  'invalid_blocks',
  'msg_too_long',
  'msg_blocks_too_long',
])
const FIXES: Record<string, string> = {
  users_not_found:
    "Nobody in the workspace has this person's email. Give their member id as slack under people.",
  not_in_channel: 'Invite the app to the channel.',
  channel_not_found: "Check the channel's id, and invite the app to it.",
  missing_scope: 'Install the app again from `yesonce channels manifest`.',
  invalid_auth: 'Check the token.',
}

const ignore = (): void => {}

/** The SDK would write to the console, and at some levels whole payloads. Failures are reported by its callers. */
export const SILENT: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
}

/** The outbox does the retrying. */
export function clientOptions(slackApiUrl: string): WebClientOptions {
  return { slackApiUrl, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true, timeout: TIMEOUT }
}

export function clientOf(token: string, apiUrl: string): WebClient {
  return new WebClient(token, { ...clientOptions(apiUrl), logger: SILENT })
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof WebAPIPlatformError ? error.data.error : undefined
}

export function failureOf(error: unknown): unknown {
  if (error instanceof WebAPIRateLimitedError) {
    return new DeliveryError('Slack asks for fewer calls.', { retryAfter: error.retryAfter * 1000 })
  }
  const code = codeOf(error)
  if (code === undefined) return error
  return new DeliveryError(`Slack answered ${code}. ${FIXES[code] ?? ''}`.trim(), {
    permanent: FINAL.has(code),
  })
}
