import type { Assertion } from '../contract/identity.ts'

/** How long after it was made a challenge is accepted. */
export const CHALLENGE_LASTS = 5 * 60_000

/** What a passkey signs is readable text: `yesonce STATEMENT ISSUED NONCE`. */
export interface Challenge {
  statement: string
  issued: number
  nonce: string
}

export function challengeText({ statement, issued, nonce }: Challenge): string {
  return `yesonce ${statement} ${issued} ${nonce}`
}

export function approvalStatement(actionId: string, digest: string): string {
  return `approve ${actionId} ${digest}`
}

/** Throws unless the browser's data holds a challenge that makes `statement`. */
export function readChallenge(clientDataJSON: string, statement: string): Challenge {
  const decode = (text: string): string => Buffer.from(text, 'base64url').toString()
  const { challenge } = JSON.parse(decode(clientDataJSON))
  const [, made, issued, nonce] = /^yesonce (.+) (\d{1,15}) (\S+)$/.exec(decode(String(challenge))) ?? []
  if (made !== statement || !nonce) throw new Error('It signs something else')
  return { statement, issued: Number(issued), nonce }
}

interface Expected {
  statement: string
  origin: string
  /** A COSE key in base64url. */
  publicKey: string
}

/** Throws unless the key signed `statement` at `origin`, for a person whom the authenticator verified. */
export async function checkSignature(
  { id, response }: Assertion,
  { statement, origin, publicKey }: Expected,
): Promise<{ challenge: Challenge; counter: number }> {
  const challenge = readChallenge(response.clientDataJSON, statement)
  const { verifyAuthenticationResponse } = await import('@simplewebauthn/server')
  const { verified, authenticationInfo } = await verifyAuthenticationResponse({
    response: { id, rawId: id, type: 'public-key', response, clientExtensionResults: {} },
    expectedChallenge: Buffer.from(challengeText(challenge)).toString('base64url'),
    expectedOrigin: origin,
    expectedRPID: new URL(origin).hostname,
    credential: { id, publicKey: new Uint8Array(Buffer.from(publicKey, 'base64url')), counter: 0 },
    requireUserVerification: true,
  })
  if (!verified) throw new Error('The signature does not match the key')
  return { challenge, counter: authenticationInfo.newCounter }
}
