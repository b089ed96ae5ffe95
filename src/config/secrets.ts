import { resolve } from 'node:path'
import { checkChannelSecrets } from './check-channels.ts'
import type { Problem } from './problems.ts'
import { readText } from './read-text.ts'
import type { LoadedConfig, Secrets } from './schema.ts'

/** `secret:NAME`; the first group is the name. Global, so use it with `replace` or `matchAll`. */
export const SECRET_REFERENCE = /\bsecret:(\w+(?:-\w+)*)/g

export function secretsNamedIn(text: string): string[] {
  return Array.from(text.matchAll(SECRET_REFERENCE), ([, name]) => name as string)
}

/** Replaces each `secret:NAME`. Whether the secret may go where the text goes is the caller's to check. */
export function fillSecrets(text: string, secrets: Secrets): string {
  return text.replace(SECRET_REFERENCE, (_, name: string) => {
    const secret = secrets.get(name)
    if (!secret) throw new Error(`No secret is named "${name}". Add it under secrets.`)
    return secret.value
  })
}

/** Reads every secret's value. Throws one error that names each that is missing, empty or malformed. */
export function loadSecrets(loaded: LoadedConfig, env: NodeJS.ProcessEnv = process.env): Secrets {
  const secrets = new Map<string, { value: string; origins: readonly string[] }>()
  const problems: Problem[] = []
  for (const [name, secret] of Object.entries(loaded.config.secrets)) {
    try {
      const value =
        secret.file === undefined
          ? fromVariable(env, secret.env as string)
          : fromFile(resolve(loaded.folder, secret.file))
      secrets.set(name, { value, origins: secret.origins })
    } catch (error) {
      problems.push({ path: ['secrets', name], text: (error as Error).message })
    }
  }
  loaded.source.refuse([...problems, ...checkChannelSecrets(loaded.config, secrets)])
  return secrets
}

function fromVariable(env: NodeJS.ProcessEnv, variable: string): string {
  const value = env[variable]
  if (typeof value === 'string' && value.trim()) return value
  throw new Error(
    `The environment variable ${variable} is ${value === undefined ? 'not set' : 'empty'}. Set it to the secret's value.`,
  )
}

function fromFile(file: string): string {
  const value = readText(file).replace(/\r?\n$/, '')
  if (value.trim()) return value
  throw new Error(`${file} is empty. Put the secret's value in it.`)
}
