import { stringsIn } from '../../../config/problems.ts'
import type { Secrets } from '../../../config/schema.ts'
import { secretsNamedIn } from '../../../config/secrets.ts'
import { isJsonObject, type JsonObject } from '../../../contract/json.ts'
import { unusedName } from './names.ts'

/** Beside the configuration. */
export const SECRETS_FOLDER = 'yesonce-secrets'

type Held = { env: string } | { value: string }

/** A variable that the user is to set. With the prefix, a stranger's document cannot name one that is set already. */
export function newVariable(hint: string): string {
  return `YESONCE_SECRET_${hint.replace(/[^A-Za-z\d]+/g, '_').toUpperCase()}`
}

/** The credentials of an import, by secret name. Only those that a kept entry uses are ever written. */
export class Vault {
  readonly #held = new Map<string, Held>()
  readonly #names = new Map<string, string>()

  /** Returns `secret:NAME`. */
  add(hint: string, held: Held): string {
    const identity = JSON.stringify(held)
    const words = hint.toLowerCase().match(/[a-z\d]+/g) ?? ['credential']
    const name =
      this.#names.get(identity) ?? unusedName(words.join('_').slice(0, 80), (name) => this.#held.has(name))
    this.#names.set(identity, name)
    this.#held.set(name, held)
    return `secret:${name}`
  }

  /** The `secrets` section for these servers and tools. A secret may go only where they send it. */
  entriesFor(users: JsonObject[]): JsonObject {
    return Object.fromEntries(
      this.#usedBy(users).map(({ name, held, origins }) => {
        const source = 'env' in held ? held : { file: `${SECRETS_FOLDER}/${name}` }
        return [name, origins.length > 0 ? { ...source, origins } : source]
      }),
    )
  }

  /** The literal values, by the name of their file. */
  filesFor(users: JsonObject[]): [string, string][] {
    return this.#usedBy(users).flatMap(({ name, held }) => ('value' in held ? [[name, held.value]] : []))
  }

  unsetVariablesOf(users: JsonObject[]): string[] {
    return this.#usedBy(users).flatMap(({ held }) =>
      'env' in held && !process.env[held.env]?.trim() ? [held.env] : [],
    )
  }

  valuesFor(users: JsonObject[]): Secrets {
    return new Map(
      this.#usedBy(users).map(({ name, held, origins }) => [
        name,
        { value: 'value' in held ? held.value : (process.env[held.env] ?? ''), origins },
      ]),
    )
  }

  #usedBy(users: JsonObject[]): { name: string; held: Held; origins: string[] }[] {
    const uses = new Map<string, Set<string>>()
    for (const user of users) {
      const { url, headers, auth, env } = user.http && isJsonObject(user.http) ? user.http : user
      for (const [, text] of stringsIn({ headers, auth, env }, [])) {
        for (const name of secretsNamedIn(text)) {
          const origins = uses.get(name) ?? new Set()
          if (typeof url === 'string' && URL.canParse(url)) origins.add(new URL(url).origin)
          uses.set(name, origins)
        }
      }
    }
    return [...uses].flatMap(([name, origins]) => {
      const held = this.#held.get(name)
      return held ? [{ name, held, origins: [...origins] }] : []
    })
  }
}
