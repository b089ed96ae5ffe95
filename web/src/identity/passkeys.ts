import {
  type AuthenticationResponseJSON,
  type PublicKeyCredentialCreationOptionsJSON,
  type PublicKeyCredentialRequestOptionsJSON,
  startAuthentication,
  startRegistration,
} from '@simplewebauthn/browser'
import type { ActionView } from '../../../src/contract/actions.ts'
import type { Enrolment, SignedIn } from '../../../src/contract/identity.ts'
import { post } from '../api/client.ts'
import { actionLink } from '../lib/links.ts'
import { createStore } from '../lib/store.ts'

/** The right to add a passkey that may approve. Only in memory, where a stolen cookie does not reach. */
export const enrolment = createStore<string | null>(null)

const EXPLANATIONS: Record<string, string> = {
  NotAllowedError: 'No passkey was used: the prompt was closed or timed out.',
  InvalidStateError:
    'This device or password manager has one of your passkeys already. Continue, and choose a phone or a security key.',
}

function explain(error: Error): never {
  const explanation = EXPLANATIONS[error.name]
  throw explanation ? new Error(explanation) : error
}

async function assert(path: string, body?: object): Promise<AuthenticationResponseJSON> {
  const optionsJSON = await post<PublicKeyCredentialRequestOptionsJSON>(`${path}/options`, body)
  return startAuthentication({ optionsJSON }).catch(explain)
}

export async function signInWithPasskey(): Promise<SignedIn> {
  return post('/v1/sign-in/passkey', { assertion: await assert('/v1/sign-in/passkey') })
}

export function signApproval({ action_id, digest }: ActionView): Promise<AuthenticationResponseJSON> {
  return assert(`/v1${actionLink(action_id)}/passkey`, { digest })
}

/** `vouched`: an existing passkey that may approve hands that right on to the new one. */
export async function addPasskey(label: string | undefined, vouched = false): Promise<void> {
  if (vouched) {
    const assertion = await assert('/v1/passkeys/vouch')
    enrolment.set((await post<Enrolment>('/v1/passkeys/vouch', { assertion })).enrolment)
  }
  const proof = { enrolment: enrolment.get() ?? undefined }
  const optionsJSON = await post<PublicKeyCredentialCreationOptionsJSON>('/v1/passkeys/options', proof)
  const credential = await startRegistration({ optionsJSON }).catch(explain)
  await post('/v1/passkeys', { ...proof, label, credential })
  enrolment.set(null)
}

const ENROLMENT_MS = 15 * 60_000
enrolment.subscribe(() => {
  const held = enrolment.get()
  if (held) setTimeout(() => enrolment.get() === held && enrolment.set(null), ENROLMENT_MS)
})
