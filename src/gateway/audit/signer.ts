import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto'
import { readdir, rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { type Checkpoint, parseCheckpoint } from '../../audit/checkpoint.ts'
import type { LoadedConfig } from '../../config/schema.ts'
import { YesonceError } from '../../contract/errors.ts'
import { folderOf, numbered, readIfThere, unless, writeOnce } from './files.ts'

// What the signer keeps outside the database: its key, and its memory of what that key has signed.

/** A new key is made only for a log that was never signed: any other would orphan its checkpoints. */
export async function loadKey({ config, folder }: LoadedConfig, mayCreate: boolean): Promise<KeyObject> {
  const file = resolve(folder, config.audit.key)
  let pem = await readIfThere(file)
  if (pem === undefined && mayCreate) {
    const { privateKey } = generateKeyPairSync('ed25519')
    await writeOnce(file, privateKey.export({ format: 'pem', type: 'pkcs8' }) as string, 0o400)
    pem = await readIfThere(file)
  }
  if (pem === undefined) {
    throw new YesonceError(
      'unavailable',
      `The audit log is signed, but its key is not at ${file}. Copy it there; if it is lost, run \`yesonce audit restart\`.`,
    )
  }
  try {
    const key = createPrivateKey(pem)
    if (key.asymmetricKeyType === 'ed25519') return key
  } catch {
    // Reported below, without the library's words about decoders.
  }
  throw new YesonceError('unavailable', `${file} is not an unencrypted Ed25519 private key in PEM.`)
}

/**
 * The largest checkpoint of a log that this machine has seen. Each has a file of its own and only smaller
 * ones are removed, so the gateway and commands share the folder without a lock.
 */
export class SignedCheckpoints {
  readonly #folder: string

  constructor({ config, folder }: LoadedConfig, origin: string) {
    this.#folder = resolve(folder, config.audit.signed, folderOf(origin))
  }

  async latest(): Promise<Checkpoint | undefined> {
    for (let vanished: string | undefined; ; ) {
      const name = (await this.#names()).at(-1)
      if (name === undefined) return undefined
      if (name === vanished) throw new Error(`Cannot read ${join(this.#folder, name)}.`)
      const note = await readIfThere(join(this.#folder, name))
      if (note !== undefined) return parseCheckpoint(note)
      vanished = name
    }
  }

  async remember({ size, note }: Checkpoint): Promise<void> {
    const newest = numbered(size, 'checkpoint')
    await writeOnce(join(this.#folder, newest), note)
    for (const name of await this.#names())
      if (name < newest) await rm(join(this.#folder, name), { force: true })
  }

  async #names(): Promise<string[]> {
    const names = (await readdir(this.#folder).catch(unless('ENOENT'))) ?? []
    return names.filter((name) => /^\d+\.checkpoint$/.test(name)).sort()
  }
}
