import { YesonceError } from '../../contract/errors.ts'
import {
  approvalOptionsRequestSchema,
  assertedSchema,
  type Enrolment,
  enrolmentRequestSchema,
  enrolmentSchema,
  newPasskeySchema,
  type PasskeyList,
  passkeyListSchema,
  passkeyOptionsSchema,
  passkeySchema,
} from '../../contract/identity.ts'
import type { PersonCaller } from '../../core/people.ts'
import { approvalOptions } from '../../identity/approval.ts'
import type { Asking } from '../../identity/browser.ts'
import type { Held } from '../../identity/credentials.ts'
import { vouch, vouchOptions } from '../../identity/passkeys/enrolment.ts'
import { listPasskeys, removePasskey } from '../../identity/passkeys/manage.ts'
import { registerPasskey, registrationOptions } from '../../identity/passkeys/register.ts'
import { requireSession } from '../../identity/sessions.ts'
import type { Api } from '../route.ts'

export function addPasskeyRoutes(api: Api): void {
  const { gateway } = api

  async function sessionOf({ caller, request }: { caller: PersonCaller; request: Asking }): Promise<Held> {
    if (caller.via === 'session') return requireSession(gateway, request)
    throw new YesonceError('forbidden', 'A token cannot add or remove passkeys. Sign in to the inbox.')
  }

  api.route({
    method: 'GET',
    path: '/v1/passkeys',
    summary: 'Your passkeys.',
    access: 'person',
    response: passkeyListSchema,
    handle: async ({ caller }): Promise<PasskeyList> => ({
      passkeys: await listPasskeys(gateway, caller.name),
    }),
  })
  api.route({
    method: 'POST',
    path: '/v1/passkeys/options',
    summary: 'A challenge for making a passkey.',
    access: 'person',
    body: enrolmentRequestSchema,
    response: passkeyOptionsSchema,
    handle: async (input) => registrationOptions(gateway, await sessionOf(input), input.body.enrolment),
  })
  api.route({
    method: 'POST',
    path: '/v1/passkeys',
    summary: 'Add a passkey. It may approve only if it comes with an enrolment.',
    access: 'person',
    body: newPasskeySchema,
    response: passkeySchema,
    handle: async (input) => registerPasskey(gateway, await sessionOf(input), input.body),
  })
  api.route({
    method: 'DELETE',
    path: '/v1/passkeys/:id',
    summary: 'Remove a passkey, and end the other sessions that it opened.',
    access: 'person',
    handle: async (input) => removePasskey(gateway, input.id, await sessionOf(input)),
  })
  api.route({
    method: 'POST',
    path: '/v1/passkeys/vouch/options',
    summary: 'A challenge for a passkey that may approve to vouch for a new one.',
    access: 'person',
    response: passkeyOptionsSchema,
    handle: ({ caller }) => vouchOptions(gateway, caller.name),
  })
  api.route({
    method: 'POST',
    path: '/v1/passkeys/vouch',
    summary: 'Trade a signature from a passkey that may approve for an enrolment.',
    access: 'person',
    body: assertedSchema,
    response: enrolmentSchema,
    handle: async (input): Promise<Enrolment> => ({
      enrolment: await vouch(gateway, (await sessionOf(input)).person.name, input.body.assertion),
    }),
  })
  api.route({
    method: 'POST',
    path: '/v1/actions/:id/passkey/options',
    summary: 'A challenge for signing the approval of this digest.',
    access: 'person',
    body: approvalOptionsRequestSchema,
    response: passkeyOptionsSchema,
    handle: ({ caller, id, body }) => approvalOptions(gateway, caller, id, body.digest),
  })
}
