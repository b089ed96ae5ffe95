import { hash } from 'node:crypto'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { AwsClient } from 'aws4fetch'
import type { BucketSettings } from '../../config/audit-schema.ts'
import type { LoadedConfig } from '../../config/schema.ts'
import { fillSecrets, loadSecrets, secretsNamedIn } from '../../config/secrets.ts'
import { readIfThere, writeOnce } from './files.ts'

const TIMEOUT = 120_000
const RETRIES = 5

/** Where the archive is kept. Nothing on it is ever replaced or removed. */
export interface Shelf {
  location: string
  read(path: string): Promise<string | undefined>
  /** Does nothing if the path is taken. */
  add(path: string, text: string): Promise<void>
}

export function openShelf(loaded: LoadedConfig, signal?: AbortSignal): Shelf | undefined {
  const { folder, s3 } = loaded.config.audit.archive ?? {}
  if (s3) return bucketShelf(loaded, s3, signal)
  if (folder === undefined) return undefined
  const location = resolve(loaded.folder, folder)
  return {
    location,
    read: (path) => readIfThere(join(location, path)),
    add: (path, text) => writeOnce(join(location, path), text),
  }
}

function bucketShelf(loaded: LoadedConfig, bucket: BucketSettings, signal?: AbortSignal): Shelf {
  const location = bucket.url.replace(/\/+$/, '')
  // Only the bucket's secrets are read, so that the archive does not depend on the tools'.
  const named = secretsNamedIn(`${bucket.access_key_id} ${bucket.secret_access_key}`)
  const own = Object.fromEntries(
    Object.entries(loaded.config.secrets).filter(([name]) => named.includes(name)),
  )
  const secrets = loadSecrets({ ...loaded, config: { ...loaded.config, secrets: own } })
  const signer = new AwsClient({
    accessKeyId: fillSecrets(bucket.access_key_id, secrets),
    secretAccessKey: fillSecrets(bucket.secret_access_key, secrets),
    service: 's3',
    region: bucket.region,
  })

  /** Returns nothing if the bucket answers with the error `harmless`. */
  const send = async (
    path: string,
    init: RequestInit,
    harmless: string,
    attempt = 0,
  ): Promise<string | undefined> => {
    const url = `${location}/${path}`
    const signals = signal ? [signal, AbortSignal.timeout(TIMEOUT)] : [AbortSignal.timeout(TIMEOUT)]
    const request = await signer.sign(url, init)
    const response = await fetch(request, { redirect: 'manual', signal: AbortSignal.any(signals) }).catch(
      (error) => {
        throw new Error(`Cannot reach the archive at ${location}: ${(error.cause ?? error).message}`, {
          cause: error,
        })
      },
    )
    const body = await response.text()
    if (response.ok) return body
    const code = /<Code>(\w+)<\/Code>/.exec(body)?.[1] ?? 'and no S3 error'
    if (code === harmless) return undefined
    // S3 asks for these to be tried again, and a conditional write can be repeated without harm.
    if ((response.status >= 500 || response.status === 409) && attempt < RETRIES) {
      await sleep(250 * 2 ** attempt, undefined, { signal })
      return send(path, init, harmless, attempt + 1)
    }
    throw new Error(`The archive answered ${init.method} ${url} with ${response.status} ${code}.`)
  }

  return {
    location,
    read: (path) => send(path, { method: 'GET' }, 'NoSuchKey'),
    async add(path, body) {
      const headers = {
        'if-none-match': '*',
        'content-md5': hash('md5', body, 'base64'),
        'x-amz-content-sha256': hash('sha256', body),
        ...(bucket.lock && {
          'x-amz-object-lock-mode': bucket.lock.mode.toUpperCase(),
          'x-amz-object-lock-retain-until-date': new Date(Date.now() + bucket.lock.for).toISOString(),
        }),
      }
      await send(path, { method: 'PUT', headers, body }, 'PreconditionFailed')
    },
  }
}
