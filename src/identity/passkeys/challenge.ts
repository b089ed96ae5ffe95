import { createHmac, timingSafeEqual } from 'node:crypto'
import { CHALLENGE_LASTS, type Challenge, challengeText } from '../../audit/passkey-signature.ts'
import { sha256 } from '../../core/hash.ts'
import type { Records } from '../../gateway/gateway.ts'
import { insertSpentChallenge } from '../../store/identity/passkeys.ts'
import { readMark } from '../../store/marks.ts'
import { randomText } from '../../store/random.ts'
import type { Tx } from '../../store/transaction.ts'

/** Seals challenges, so that nobody can have a key sign one ahead of time. It signs nobody in. */
const KEY = 'challenge-key'

async function keyIn(tx: Tx): Promise<string> {
  const known = await tx.getMark<string>(KEY)
  if (known) return known
  const key = randomText(32)
  tx.putMark(KEY, key)
  return key
}

function sealed(key: string, { statement, issued }: Omit<Challenge, 'nonce'>, random: string): string {
  const seal = createHmac('sha256', key).update(challengeText({ statement, issued, nonce: random }))
  return `${random}.${seal.digest('base64url')}`
}

/** Nothing is stored, so any node can take the answer and a stranger who asks costs no write. */
export async function newChallenge({ store }: Records, statement: string): Promise<string> {
  const key = (await readMark<string>(store.db, KEY)) ?? (await store.write(keyIn))
  const dated = { statement, issued: store.now() }
  return challengeText({ ...dated, nonce: sealed(key, dated, randomText(16)) })
}

/** False unless it is ours, fresh and unused. */
export async function spendChallenge(tx: Tx, challenge: Challenge): Promise<boolean> {
  const { nonce, issued } = challenge
  const expected = sealed(await keyIn(tx), challenge, nonce.split('.', 1).join())
  const expires = issued + CHALLENGE_LASTS
  const hash = sha256(nonce)
  if (!timingSafeEqual(Buffer.from(hash), Buffer.from(sha256(expected))) || tx.now >= expires) return false
  return insertSpentChallenge(await tx.sql(), hash, expires)
}
