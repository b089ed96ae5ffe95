import rateLimit from '@fastify/rate-limit'
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import { YesonceError } from '../../contract/errors.ts'
import { OIDC_REFUSALS } from '../../contract/oidc-refusals.ts'
import { setCookie } from '../../identity/browser.ts'
import { recordRefusal, SignInRefusal } from '../../identity/refusal.ts'
import type { Admission } from '../../identity/sessions.ts'
import type { Api } from '../route.ts'
import { clientAddress } from './address.ts'

/** For each address and node, in a minute. */
const LIMITS = { refusals: 20, emails: 10, oidc: 240 }

export interface Exchange {
  request: FastifyRequest
  reply: FastifyReply
}

/** What every way of signing in shares: the rate limits, the record of refusals and the cookie. */
export interface Doorkeeper {
  /** Counts the request, and throws if there were too many. */
  count(limit: keyof typeof LIMITS, exchange: Exchange): Promise<void>
  attempt<Admitted extends Admission>(
    method: 'link' | 'passkey' | 'oidc',
    exchange: Exchange,
    signIn: (address: string) => Promise<Admitted>,
  ): Promise<Admitted>
}

export async function createDoorkeeper({ app, gateway }: Api): Promise<Doorkeeper> {
  const addressOf = ({ socket, headers }: FastifyRequest): string =>
    clientAddress(
      socket.remoteAddress ?? '',
      headers['x-forwarded-for'] as string | undefined,
      gateway.loaded.config.sign_in.trusted_proxies,
    )

  const limiters = new Map<string, ReturnType<FastifyInstance['createRateLimit']>>()
  // A scope of its own keeps the plugin off the gate's routes.
  await app.register(async (scope) => {
    await scope.register(rateLimit, { global: false })
    const keyGenerator = (request: FastifyRequest): string => rateLimit.normalizeIP(addressOf(request))
    for (const [name, max] of Object.entries(LIMITS))
      limiters.set(name, scope.createRateLimit({ max, timeWindow: 60_000, keyGenerator }))
  })

  const count: Doorkeeper['count'] = async (limit, { request, reply }) => {
    const usage = await limiters.get(limit)?.(request)
    if (!usage || usage.isAllowed || !usage.isExceeded) return
    reply.header('retry-after', usage.ttlInSeconds)
    throw new YesonceError('too_many', OIDC_REFUSALS.too_many)
  }

  const attempt: Doorkeeper['attempt'] = async (method, exchange, signIn) => {
    const address = addressOf(exchange.request)
    try {
      const admission = await signIn(address)
      const { loaded } = gateway
      exchange.reply.header(
        'set-cookie',
        setCookie(loaded, 'session', admission.session, loaded.config.sign_in.session),
      )
      return admission
    } catch (error) {
      if (!(error instanceof SignInRefusal)) throw error
      // Only refusals count. Nothing here can be guessed, and a neighbour's failures must lock nobody out.
      await count('refusals', exchange)
      await recordRefusal(gateway, error, { method, address })
      throw error
    }
  }
  return { count, attempt }
}
