import { createHmac, timingSafeEqual } from 'node:crypto'
import { YesonceError } from '../../../contract/errors.ts'
import { parseStrictJson } from '../../../core/strict-json.ts'
import type { Gateway } from '../../../gateway/gateway.ts'
import { withSecrets } from '../open.ts'

const TOLERANCE = 5 * 60_000

export interface SignedRequest {
  timestamp: string
  signature: string
  body: Buffer
}

function isSigned(secret: string, { timestamp, signature, body }: SignedRequest): boolean {
  const expected = Buffer.from(
    `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:`).update(body).digest('hex')}`,
  )
  const given = Buffer.from(signature)
  const isFresh = Math.abs(Date.now() - Number(timestamp) * 1000) <= TOLERANCE
  return isFresh && given.length === expected.length && timingSafeEqual(given, expected)
}

/** A click that Slack posts. Returns the body of the answer, if it has one. */
export async function receiveClick(
  gateway: Gateway,
  channel: string,
  request: SignedRequest,
): Promise<object | undefined> {
  const configured = gateway.loaded.config.channels[channel]?.slack
  const settings = configured && withSecrets(configured, gateway.secrets)
  if (!settings?.signing_secret || !isSigned(settings.signing_secret, request)) {
    throw new YesonceError(
      'unauthorized',
      "This needs Slack's signature, from the last five minutes, for a channel with a signing_secret.",
    )
  }
  const payload = new URLSearchParams(request.body.toString()).get('payload') ?? '{}'
  const { Clicks } = await import('./clicks.ts')
  return new Clicks(gateway, settings).handle(parseStrictJson(payload, { nesting: 64 }).value)
}
