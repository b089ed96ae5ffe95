import { z } from 'zod'
import { assertionSchema } from '../contract/identity.ts'
import { VerificationError } from './checkpoint.ts'
import type { ReadLine } from './line.ts'
import { approvalStatement, checkSignature } from './passkey-signature.ts'

type Entry = Pick<ReadLine, 'seq' | 'at' | 'type' | 'actor' | 'action_id' | 'facts'>

/** Far more than the gateway allows, so that a slow commit never fails an honest log. */
const MOST_DELAY = 3_600_000

/** After these, no approval of the action can count any more. */
const ENDINGS = new Set(
  ['rejected', 'answered', 'expired', 'cancelled', 'denied'].map((end) => `action.${end}`),
)

const proofSchema = z.object({ passkey_id: z.string(), origin: z.url(), assertion: assertionSchema })

interface Key {
  person: string
  publicKey: string
  mayApprove: boolean
  removedAt: number
}

interface Waiting {
  isRequired: boolean
  digest: unknown
  /** Who has signed that digest. */
  signers: Set<string>
}

function fault({ seq }: Entry, text: string): VerificationError {
  return new VerificationError(`Entry ${seq} ${text}.`)
}

/** Takes a whole log in order. It holds the keys, and those open actions that need or have a signature. */
export class PasskeyVerifier {
  /** How many it has checked. */
  signatures = 0
  readonly #keys = new Map<unknown, Key>()
  readonly #waiting = new Map<unknown, Waiting>()

  /** Returns a promise only for a signed approval. It must be awaited before the next entry. */
  add(entry: Entry): Promise<void> | undefined {
    const { type, action_id, facts } = entry
    if (type === 'passkey.added') this.#addKey(entry)
    else if (type === 'passkey.removed') this.#removeKey(entry)
    else if (type === 'action.requested') this.#ask(entry, facts.digest)
    else if (type === 'action.edited') this.#ask(entry, facts.new_digest)
    else if (type === 'action.reopened') this.#ask(entry, this.#waiting.get(action_id)?.digest)
    else if (type === 'action.approved') return this.#approve(entry)
    else if (type === 'action.dispatched') this.#dispatch(entry)
    else if (ENDINGS.has(type)) this.#waiting.delete(action_id)
    return undefined
  }

  #addKey(entry: Entry): void {
    const { passkey_id, public_key, vouched_by } = entry.facts
    if (this.#keys.has(passkey_id)) throw fault(entry, 'enrols a passkey under an id that is taken')
    const mayApprove = typeof vouched_by === 'string'
    if (mayApprove && vouched_by !== 'operator') {
      const voucher = this.#approvingKey(vouched_by, entry.actor)
      if (voucher?.removedAt !== Number.POSITIVE_INFINITY)
        throw fault(entry, `enrols a passkey on the word of one that could not approve for ${entry.actor}`)
    }
    const key = { person: entry.actor, publicKey: String(public_key), mayApprove }
    this.#keys.set(passkey_id, { ...key, removedAt: Number.POSITIVE_INFINITY })
  }

  #removeKey({ facts, at }: Entry): void {
    const key = this.#keys.get(facts.passkey_id)
    if (key) key.removedAt = Math.min(key.removedAt, Date.parse(at))
  }

  #approvingKey(id: unknown, person: string): Key | undefined {
    const key = this.#keys.get(id)
    return key?.mayApprove && key.person === person ? key : undefined
  }

  #ask({ action_id, facts }: Entry, digest: unknown): void {
    const before = this.#waiting.get(action_id)
    const isRequired =
      before?.isRequired || (facts.requires_passkey === true && facts.verdict === 'before_call')
    if (!before && !isRequired) return
    const signers = before && before.digest === digest ? before.signers : new Set<string>()
    this.#waiting.set(action_id, { isRequired, digest, signers })
  }

  #approve(entry: Entry): Promise<void> | undefined {
    if (entry.facts.passkey !== undefined) return this.#checkSigned(entry)
    if (this.#waiting.get(entry.action_id)?.isRequired)
      throw fault(entry, 'is an approval without the passkey signature that its action required')
    return undefined
  }

  async #checkSigned(entry: Entry): Promise<void> {
    const { actor, action_id, facts } = entry
    const { data: proof } = proofSchema.safeParse(facts.passkey)
    if (!proof) throw fault(entry, 'holds a passkey signature that cannot be read')
    const key = this.#approvingKey(proof.passkey_id, actor)
    if (!key)
      throw fault(entry, `is signed by no passkey that an earlier entry enrols to approve for ${actor}`)
    const waiting = this.#waiting.get(action_id) ?? {
      isRequired: false,
      digest: undefined,
      signers: new Set(),
    }
    waiting.digest ??= facts.digest
    if (waiting.digest !== facts.digest) throw fault(entry, 'approves another digest than its action had')

    const statement = approvalStatement(String(action_id), String(facts.digest))
    const expected = { statement, origin: proof.origin, publicKey: key.publicKey }
    const { challenge } = await checkSignature(proof.assertion, expected).catch((error: Error) => {
      throw fault(entry, `holds a bad passkey signature: ${error.message}`)
    })
    // By when it was asked for: a removal may commit between the gateway's check and the approval.
    if (challenge.issued > key.removedAt) throw fault(entry, 'is signed by a passkey that had been removed')
    if (Date.parse(entry.at) - challenge.issued > MOST_DELAY)
      throw fault(entry, 'holds a stale passkey signature')
    waiting.signers.add(actor)
    this.#waiting.set(action_id, waiting)
    this.signatures++
  }

  #dispatch(entry: Entry): void {
    const { action_id, facts } = entry
    const waiting = this.#waiting.get(action_id)
    if (waiting) this.#waiting.delete(action_id)
    if (!waiting?.isRequired) return
    const approvers = Array.isArray(facts.approved_by) ? facts.approved_by : []
    const isSigned = (name: unknown): boolean =>
      waiting.digest === facts.digest && waiting.signers.has(String(name))
    if (approvers.length === 0 || !approvers.every(isSigned))
      throw fault(entry, 'makes a call that required a passkey on an approval that none signed')
  }
}
