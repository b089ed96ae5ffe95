import { matcherOf } from '../../../config/entries.ts'
import { parseConfig } from '../../../config/load.ts'
import type { Json, JsonObject } from '../../../contract/json.ts'
import { isJsonObject } from '../../../contract/json.ts'
import { compilePolicy } from '../../../policy/policy.ts'
import type { ConfigOption } from '../../common.ts'
import type { Proposal } from './propose.ts'
import { Vault } from './vault.ts'

export interface ImportOptions extends ConfigOption {
  only?: string[]
  rewrite?: true
  baseUrl?: string
}

export interface Candidate {
  name: string
  proposal: Proposal
  /** The entry without its verdict. Empty for a server's tool. */
  definition: JsonObject
}

/** Why one server, operation or parameter cannot be imported. The message quotes no value from the file. */
export class Unmappable extends Error {}

/** What has been imported so far. Nothing is on disk until a person has seen all of it. */
export class Draft {
  readonly servers = new Map<string, JsonObject>()
  readonly tools: Candidate[] = []
  readonly vault = new Vault()
  readonly notes = new Set<string>()
  readonly leftOut: string[] = []

  /** One entry that cannot be mapped does not stop the others. */
  attempt(what: string, work: () => void): void {
    try {
      work()
    } catch (error) {
      if (!(error instanceof Unmappable)) throw error
      this.leftOut.push(`${what}: ${error.message}`)
    }
  }

  /** Puts one entry through the checks of `yesonce check`, so that the file as a whole will load. */
  vet(section: 'servers' | 'tools', name: string, entry: JsonObject): void {
    const secrets = this.vault.entriesFor([entry])
    try {
      compilePolicy(parseConfig(JSON.stringify({ secrets, [section]: { [name]: entry } }), 'draft'))
    } catch (error) {
      throw new Unmappable((error as Error).message.replace(/^draft:\d+:\d+: /gm, '').replaceAll('\n', ' '))
    }
  }
}

export function objectOf(value: Json | undefined): JsonObject {
  return value !== undefined && isJsonObject(value) ? value : {}
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : []
}

export function isWanted(name: string, { only }: ImportOptions): boolean {
  return !only || only.some((pattern) => matcherOf(pattern)(name))
}
