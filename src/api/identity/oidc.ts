import type { FastifyReply } from 'fastify'
import { YesonceError } from '../../contract/errors.ts'
import { oidcStartQuerySchema } from '../../contract/identity.ts'
import { readCookie, setCookie } from '../../identity/browser.ts'
import { beginSignIn, CALLBACK_PATH, finishSignIn } from '../../identity/oidc/sign-in.ts'
import { SignInRefusal } from '../../identity/refusal.ts'
import type { Api } from '../route.ts'
import type { Doorkeeper, Exchange } from './doorkeeper.ts'

const ATTEMPT_LASTS = 10 * 60_000

export function addOidcRoutes(api: Api, doorkeeper: Doorkeeper): void {
  const { gateway } = api

  /** A person is looking, so a refusal leads back to the sign-in page, as a code that nobody else can word. */
  async function redirect(exchange: Exchange, destination: () => Promise<string>): Promise<FastifyReply> {
    const reply = exchange.reply.header('cache-control', 'no-store').header('referrer-policy', 'no-referrer')
    try {
      await doorkeeper.count('oidc', exchange)
      return reply.redirect(await destination(), 303)
    } catch (error) {
      const isLimited = error instanceof YesonceError && error.code === 'too_many'
      if (!(isLimited || error instanceof SignInRefusal)) throw error
      const reason = error instanceof SignInRefusal ? error.reason : 'too_many'
      return reply.redirect(`${gateway.loaded.publicUrl}/sign-in?error=${reason}`, 303)
    }
  }

  api.route({
    method: 'GET',
    path: '/v1/sign-in/oidc',
    summary: 'Send the browser to the identity provider.',
    access: 'anyone',
    query: oidcStartQuerySchema,
    handle: (input) =>
      redirect(input, async () => {
        const { url, attempt } = await beginSignIn(gateway, input.query.next).catch((error: Error) => {
          gateway.log.warn({ detail: error.message }, 'Single sign-on could not begin')
          throw error
        })
        input.reply.header('set-cookie', setCookie(gateway.loaded, 'oidc', attempt, ATTEMPT_LASTS))
        return url
      }),
  })
  api.route({
    method: 'GET',
    path: CALLBACK_PATH,
    summary: 'Where the identity provider sends the browser back.',
    access: 'anyone',
    handle: (input) =>
      redirect(input, async () => {
        const { request, reply } = input
        const attempt = readCookie(gateway.loaded, request, 'oidc')
        const { search } = new URL(request.url, gateway.loaded.publicUrl)
        const { next } = await doorkeeper.attempt('oidc', input, (address) =>
          finishSignIn(gateway, { attempt, search, address }),
        )
        reply.header('set-cookie', setCookie(gateway.loaded, 'oidc', '', 0))
        return next
      }),
  })
}
