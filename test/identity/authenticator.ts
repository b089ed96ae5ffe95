import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto'
import { isoCBOR } from '@simplewebauthn/server/helpers'

const sha256 = (data: string | Buffer) => createHash('sha256').update(data).digest()
const PRESENT = 0x01
const VERIFIED = 0x04
const ATTESTED = 0x40

/** One ES256 passkey in software, for the cases that a real browser would never produce. */
export class Authenticator {
  id = randomBytes(16).toString('base64url')
  keys = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  /** Zero stays zero, as with a synced passkey. */
  counter = 0
  verifies = true
  origin: string

  constructor(origin: string) {
    this.origin = origin
  }

  #data(flags: number) {
    const counter = Buffer.alloc(4)
    counter.writeUInt32BE(this.counter && this.counter++)
    const all = PRESENT | (this.verifies ? VERIFIED : 0) | flags
    return Buffer.concat([sha256(new URL(this.origin).hostname), Buffer.from([all]), counter])
  }

  #client(type: string, challenge: string) {
    return Buffer.from(JSON.stringify({ type, challenge, origin: this.origin }))
  }

  create({ challenge }: { challenge: string }, fmt = 'none') {
    const { x = '', y = '' } = this.keys.publicKey.export({ format: 'jwk' })
    const key = new Map<number, number | Uint8Array>([
      [1, 2],
      [3, -7],
      [-1, 1],
    ])
    key.set(-2, Buffer.from(x, 'base64url')).set(-3, Buffer.from(y, 'base64url'))
    const id = Buffer.from(this.id, 'base64url')
    const authData = Buffer.concat([
      this.#data(ATTESTED),
      Buffer.alloc(16),
      Buffer.from([0, id.length]),
      id,
      isoCBOR.encode(key),
    ])
    const attestation = isoCBOR.encode(new Map(Object.entries({ fmt, attStmt: new Map(), authData })))
    return {
      id: this.id,
      response: {
        clientDataJSON: this.#client('webauthn.create', challenge).toString('base64url'),
        attestationObject: Buffer.from(attestation).toString('base64url'),
      },
    }
  }

  get({ challenge }: { challenge: string }) {
    const client = this.#client('webauthn.get', challenge)
    const data = this.#data(0)
    return {
      id: this.id,
      response: {
        clientDataJSON: client.toString('base64url'),
        authenticatorData: data.toString('base64url'),
        signature: sign('sha256', Buffer.concat([data, sha256(client)]), this.keys.privateKey).toString(
          'base64url',
        ),
      },
    }
  }
}
