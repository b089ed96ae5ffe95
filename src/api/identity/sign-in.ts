import {
  assertedSchema,
  emailSignInSchema,
  linkSignInSchema,
  meSchema,
  passkeyOptionsSchema,
  type SignedIn,
  type SignInMethods,
  signedInSchema,
  signInMethodsSchema,
  signOutSchema,
} from '../../contract/identity.ts'
import { currentSettings } from '../../gateway/health.ts'
import { type Asking, publicOrigin, requireOwnPage, setCookie } from '../../identity/browser.ts'
import { offersEmail, requestLinkByEmail } from '../../identity/email.ts'
import { signInByLink } from '../../identity/links.ts'
import { signInByPasskey, signInOptions } from '../../identity/passkeys/sign-in.ts'
import { allowsPasskeys } from '../../identity/passkeys/site.ts'
import { type Admission, describePerson, requireSession, signOut } from '../../identity/sessions.ts'
import type { Api } from '../route.ts'
import type { Doorkeeper, Exchange } from './doorkeeper.ts'

export function addSignInRoutes(api: Api, doorkeeper: Doorkeeper): void {
  const { gateway } = api

  /** Another site must not sign a browser in as somebody else. A program, which names no site, may sign in. */
  async function receive(request: Asking): Promise<void> {
    if (request.headers.origin || request.headers['sec-fetch-site']) requireOwnPage(gateway.loaded, request)
    await currentSettings(gateway)
  }

  async function signIn(
    method: 'link' | 'passkey',
    exchange: Exchange,
    work: (address: string) => Promise<Admission>,
  ): Promise<SignedIn> {
    await receive(exchange.request)
    const { name, enrolment } = await doorkeeper.attempt(method, exchange, work)
    return { me: await describePerson(gateway, name), enrolment: enrolment ?? null }
  }

  api.route({
    method: 'GET',
    path: '/v1/sign-in',
    summary: 'The ways to sign in.',
    access: 'anyone',
    response: signInMethodsSchema,
    handle(): SignInMethods {
      const { loaded } = gateway
      const { oidc } = loaded.config
      return {
        origin: publicOrigin(loaded),
        passkey: allowsPasskeys(loaded),
        email: offersEmail(loaded),
        oidc: oidc ? { label: oidc.label } : null,
      }
    },
  })
  api.route({
    method: 'POST',
    path: '/v1/sign-in/link',
    summary: 'Use up a sign-in link, for a session cookie.',
    access: 'anyone',
    body: linkSignInSchema,
    response: signedInSchema,
    handle: (input) => signIn('link', input, (address) => signInByLink(gateway, input.body.token, address)),
  })
  api.route({
    method: 'POST',
    path: '/v1/sign-in/email',
    summary: 'Ask for a sign-in link by email. The answer is the same for every address.',
    access: 'anyone',
    body: emailSignInSchema,
    async handle(input) {
      await receive(input.request)
      await doorkeeper.count('emails', input)
      await requestLinkByEmail(gateway, input.body.email)
    },
  })
  api.route({
    method: 'POST',
    path: '/v1/sign-in/passkey/options',
    summary: 'A challenge for signing in with a passkey.',
    access: 'anyone',
    response: passkeyOptionsSchema,
    handle: () => signInOptions(gateway),
  })
  api.route({
    method: 'POST',
    path: '/v1/sign-in/passkey',
    summary: 'Sign in with a passkey, for a session cookie.',
    access: 'anyone',
    body: assertedSchema,
    response: signedInSchema,
    handle: (input) =>
      signIn('passkey', input, (address) => signInByPasskey(gateway, input.body.assertion, address)),
  })
  api.route({
    method: 'GET',
    path: '/v1/me',
    summary: 'Who you are.',
    access: 'person',
    response: meSchema,
    handle: ({ caller }) => describePerson(gateway, caller.name),
  })
  api.route({
    method: 'POST',
    path: '/v1/sign-out',
    summary: "End the cookie's session, or all of its person's.",
    access: 'person',
    body: signOutSchema,
    async handle({ request, reply, body }) {
      await signOut(gateway, await requireSession(gateway, request), body.everywhere)
      reply.header('set-cookie', setCookie(gateway.loaded, 'session', '', 0))
    },
  })
}
