import { createPublicKey, hash, type KeyObject, sign, verify } from 'node:crypto'
import type { TreeHead } from './tiles.ts'

// c2sp.org/tlog-checkpoint inside c2sp.org/signed-note, with Ed25519. The key's name is the log's origin.

const ED25519 = 1
const KEY_ID_BYTES = 4
const KEY_TEXT = /^([^\s+]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$/
const CHECKPOINT_TEXT = /^(.+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n/

export interface Checkpoint extends TreeHead {
  origin: string
  /** The signed text. */
  note: string
}

export interface VerifierKey {
  name: string
  id: Buffer
  publicKey: KeyObject
  /** `NAME+ID+KEY`. */
  text: string
}

/** Evidence does not hold. The message says which part, and why. */
export class VerificationError extends Error {}

/** `key` may be the private half. */
export function verifierKey(name: string, key: KeyObject): VerifierKey {
  const publicKey = key.type === 'public' ? key : createPublicKey(key)
  const point = Buffer.from(publicKey.export({ format: 'jwk' }).x as string, 'base64url')
  const bytes = Buffer.concat([Buffer.of(ED25519), point])
  const id = hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), bytes]), 'buffer').subarray(
    0,
    KEY_ID_BYTES,
  )
  return { name, id, publicKey, text: `${name}+${id.toString('hex')}+${bytes.toString('base64')}` }
}

export function parseVerifierKey(text: string): VerifierKey {
  const [whole, name, , encoded] = KEY_TEXT.exec(text.trim()) ?? []
  if (name === undefined || encoded === undefined) {
    throw new VerificationError('The key is not NAME+ID+KEY in UTF-8, as `yesonce audit key` prints it.')
  }
  const x = Buffer.from(encoded, 'base64').subarray(1).toString('base64url')
  const key = verifierKey(name, createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' }))
  if (key.text !== whole) throw new VerificationError('The key is damaged: its id does not match it.')
  return key
}

export function signCheckpoint(origin: string, { size, root }: TreeHead, privateKey: KeyObject): Checkpoint {
  const body = `${origin}\n${size}\n${root.toString('base64')}\n`
  const signature = Buffer.concat([
    verifierKey(origin, privateKey).id,
    sign(null, Buffer.from(body), privateKey),
  ])
  return { origin, size, root, note: `${body}\n— ${origin} ${signature.toString('base64')}\n` }
}

/** Reads a checkpoint without asking who signed it. */
export function parseCheckpoint(text: string): Checkpoint {
  // Mail and editors add a byte order mark, change line ends and drop the last one.
  const note = `${text.replaceAll('\r\n', '\n').trim()}\n`
  const [, origin, size, root] = CHECKPOINT_TEXT.exec(note) ?? []
  if (origin === undefined || root === undefined || !note.includes('\n\n')) {
    throw new VerificationError(
      'The checkpoint is not a signed note in UTF-8, as `yesonce audit checkpoint` prints it.',
    )
  }
  return { origin, size: Number(size), root: Buffer.from(root, 'base64'), note }
}

/** Reads a checkpoint that `key` signed. Signatures by others, such as witnesses, are passed over. */
export function openCheckpoint(text: string, key: VerifierKey): Checkpoint {
  const checkpoint = parseCheckpoint(text)
  const { origin, note } = checkpoint
  if (origin !== key.name) {
    throw new VerificationError(
      `The checkpoint is of the log ${JSON.stringify(origin)}, but the key is for ${JSON.stringify(key.name)}.`,
    )
  }
  const split = note.lastIndexOf('\n\n') + 1
  const prefix = `— ${key.name} `
  const signed = note
    .slice(split)
    .split('\n')
    .filter((line) => line.startsWith(prefix))
    .map((line) => Buffer.from(line.slice(prefix.length), 'base64'))
    .filter((bytes) => bytes.subarray(0, KEY_ID_BYTES).equals(key.id))
    .some((bytes) =>
      verify(null, Buffer.from(note.slice(0, split)), key.publicKey, bytes.subarray(KEY_ID_BYTES)),
    )
  if (!signed) throw new VerificationError('The checkpoint was changed, or this key did not sign it.')
  return checkpoint
}
