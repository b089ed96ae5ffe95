import {
  CHALLENGE_LASTS,
  type Challenge,
  challengeText,
  readChallenge,
} from '../../audit/passkey-signature.ts'
import { YesonceError } from '../../contract/errors.ts'
import type { NewPasskey, Passkey } from '../../contract/identity.ts'
import type { Records } from '../../gateway/gateway.ts'
import { addressOf } from '../../gateway/identity/owners.ts'
import { findCredential } from '../../store/identity/credentials.ts'
import { findPasskeys, insertPasskey, type PasskeyRow } from '../../store/identity/passkeys.ts'
import { randomText } from '../../store/random.ts'
import { type Held, spend } from '../credentials.ts'
import { descriptorOf, STALE } from './assert.ts'
import { newChallenge, spendChallenge } from './challenge.ts'
import { rightToEnrol, SPENT_ENROLMENT } from './enrolment.ts'
import { passkeyView } from './manage.ts'
import { passkeySite } from './site.ts'

const PASSKEYS_PER_PERSON = 20
/** Ed25519, ES256 and RS256: those that an auditor's Node can check, whichever it is. */
const ALGORITHMS = [-8, -7, -257]

const statementOf = ({ credential }: Held): string => `enrol ${credential.id}`

export async function registrationOptions(records: Records, session: Held, secret?: string): Promise<object> {
  const { rpID } = passkeySite(records.loaded)
  const enrolment = await rightToEnrol(records, session, secret)
  const { name, email } = session.person
  const own = await findPasskeys(records.store.db, { person: name })
  requireRoom(own)
  const { generateRegistrationOptions } = await import('@simplewebauthn/server')
  return generateRegistrationOptions({
    rpName: 'yesonce',
    rpID,
    userName: email ?? name,
    userDisplayName: name,
    challenge: await newChallenge(records, statementOf(session)),
    // A device whose passkey only signs in can still be given one that approves.
    excludeCredentials: own.filter(({ may_approve }) => may_approve || !enrolment).map(descriptorOf),
    authenticatorSelection: { residentKey: 'required', userVerification: 'required' },
    supportedAlgorithmIDs: ALGORITHMS,
    timeout: CHALLENGE_LASTS,
  })
}

export async function registerPasskey(
  records: Records,
  session: Held,
  request: NewPasskey,
): Promise<Passkey> {
  const site = passkeySite(records.loaded)
  const enrolment = await rightToEnrol(records, session, request.enrolment)
  const { challenge, ...key } = await readNewKey(request.credential, statementOf(session), site).catch(
    (error: Error) => {
      throw new YesonceError(
        'invalid_request',
        `The new passkey is not valid. ${error.message.slice(0, 200)}.`,
      )
    },
  )
  const person = session.person.name
  return records.store.write(async (tx) => {
    const db = await tx.sql()
    if (!(await findCredential(db, 'session', session.credential.hash)))
      throw new YesonceError('unauthorized', 'Your session has ended. Sign in again.')
    if (!(await spendChallenge(tx, challenge))) throw new YesonceError('forbidden', STALE)
    if (enrolment && !(await spend(tx, enrolment))) throw new YesonceError('forbidden', SPENT_ENROLMENT)
    if ((await findPasskeys(db, { credential_id: key.credential_id })).length > 0)
      throw new YesonceError('invalid_request', 'This passkey has been added already.')
    requireRoom(await findPasskeys(db, { person }))
    const passkey: PasskeyRow = {
      ...key,
      id: `key_${randomText(8, 'hex')}`,
      person,
      email: addressOf(session.person),
      label: request.label,
      transports: JSON.stringify(request.credential.response.transports ?? []),
      may_approve: enrolment ? 1 : 0,
      created_at: tx.now,
      used_at: null,
    }
    await insertPasskey(db, passkey)
    const facts = {
      passkey_id: passkey.id,
      public_key: key.public_key,
      vouched_by: enrolment?.source ?? null,
    }
    tx.log({ type: 'passkey.added', actor: person, facts })
    return passkeyView(passkey)
  })
}

function requireRoom(own: PasskeyRow[]): void {
  if (own.length >= PASSKEYS_PER_PERSON)
    throw new YesonceError(
      'too_many',
      `A person has at most ${PASSKEYS_PER_PERSON} passkeys. Remove one first.`,
    )
}

async function readNewKey(
  { id, response: { clientDataJSON, attestationObject } }: NewPasskey['credential'],
  statement: string,
  { origin, rpID }: ReturnType<typeof passkeySite>,
): Promise<Pick<PasskeyRow, 'credential_id' | 'public_key' | 'counter'> & { challenge: Challenge }> {
  const challenge = readChallenge(clientDataJSON, statement)
  const { verifyRegistrationResponse } = await import('@simplewebauthn/server')
  const { decodeAttestationObject } = await import('@simplewebauthn/server/helpers')
  // Checking a certificate would fetch revocation lists from addresses that its sender chose.
  const attestation = decodeAttestationObject(new Uint8Array(Buffer.from(attestationObject, 'base64url')))
  if (!['none', 'packed'].includes(attestation.get('fmt')) || attestation.get('attStmt').get('x5c'))
    throw new Error('It carries an attestation, and none was asked for')
  const response = { clientDataJSON, attestationObject }
  const { registrationInfo } = await verifyRegistrationResponse({
    response: { id, rawId: id, type: 'public-key', response, clientExtensionResults: {} },
    expectedChallenge: Buffer.from(challengeText(challenge)).toString('base64url'),
    expectedOrigin: origin,
    expectedRPID: rpID,
    supportedAlgorithmIDs: ALGORITHMS,
    requireUserVerification: true,
  })
  if (registrationInfo?.credential.id !== id) throw new Error('Its parts do not agree')
  const { publicKey, counter } = registrationInfo.credential
  return { challenge, credential_id: id, public_key: Buffer.from(publicKey).toString('base64url'), counter }
}
