import { homedir } from 'node:os'
import { basename, sep } from 'node:path'
import { secretsNamedIn } from '../../../../config/secrets.ts'
import { holdsCredential, isCredential, isPath, namesCredential, namesSetting } from '../credentials.ts'
import { type Draft, Unmappable } from '../draft.ts'
import { newVariable } from '../vault.ts'
import type { ClientFile } from './file.ts'

/** Plain text, or `secret:NAME`. */
export type Part = string | { secret: string }

const VARIABLE = /\$\{([^{}]*)\}/
const FROM_ENVIRONMENT = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s
/** What stands before a credential and is no part of it: `--token=`, `API_KEY=` or `Authorization:`, and `Bearer`. */
const LABEL = /^(?:--?[\w-]+=|[A-Z]+(?:_[A-Z]+)+=|[A-Z][A-Za-z-]+: ?(?!\/))?/
const SCHEME = /^(?:(?:bearer|basic|token) +)?/i

/** Reads one server's values: fills in the client's variables, and moves credentials to the vault. */
export class Values {
  readonly #draft: Draft
  readonly #client: ClientFile
  readonly #server: string

  constructor(draft: Draft, client: ClientFile, server: string) {
    this.#draft = draft
    this.#client = client
    this.#server = server
  }

  /** `key` is the variable, header or option that holds the text. `kept` names variables that the server fills in. */
  parts(key: string, text: string, kept: string[] = []): Part[] {
    return this.split(key, this.expand(key, text, kept))
  }

  /** Neighbouring pieces of text are joined, and none is empty. */
  expand(key: string, text: string, kept: string[] = []): Part[] {
    const parts: Part[] = []
    for (const [index, piece] of text.split(VARIABLE).entries()) {
      const isKept = this.#client.kind === 'desktop' || kept.includes(piece)
      const part = index % 2 === 0 ? piece : isKept ? `\${${piece}}` : this.#variable(key, piece)
      const last = parts.at(-1)
      if (typeof part === 'string' && typeof last === 'string') parts[parts.length - 1] = last + part
      else if (part !== '') parts.push(part)
    }
    return parts
  }

  split(key: string, parts: Part[]): Part[] {
    return parts.flatMap((part): Part[] => {
      if (typeof part !== 'string') return [part]
      // Under a credential's name, what looks like a label may be the start of the password.
      const label = namesCredential(key) ? '' : (LABEL.exec(part)?.[0] ?? '')
      const lead = label + SCHEME.exec(part.slice(label.length))?.[0]
      const value = part.slice(lead.length)
      const literal = value.replace(new RegExp(VARIABLE, 'g'), '')
      const name = namesCredential(lead) && !namesCredential(key) ? lead : key
      // Text that reads as `secret:NAME` survives only inside a secret, which is not read again.
      const mustMove =
        secretsNamedIn(value).length > 0 ||
        (parts.length > 1 ? holdsCredential(literal) : isCredential(name, literal))
      if (!mustMove) return [part]
      const secret = this.#draft.vault.add(`${this.#server} ${label || key}`, { value })
      return lead ? [lead, { secret }] : [{ secret }]
    })
  }

  #variable(key: string, expression: string): Part {
    const { workspace, inputs } = this.#client
    const known = new Map([
      ...['workspaceFolder', 'workspaceRoot', 'cwd', 'CLAUDE_PROJECT_DIR'].map(
        (name) => [name, workspace] as const,
      ),
      ['workspaceFolderBasename', basename(workspace)],
      ['userHome', homedir()],
      ['pathSeparator', sep],
      ['/', sep],
    ]).get(expression.replace(/:-.*/s, ''))
    if (known !== undefined) return known

    if (expression.startsWith('input:')) {
      const id = expression.slice('input:'.length)
      const input = inputs.find((each) => each.id === id)
      if (typeof input?.default === 'string' && input.default && !input.password) return input.default
      this.#draft.notes.add(`The gateway cannot prompt for the input "${id}". It reads ${newVariable(id)}.`)
      return { secret: this.#draft.vault.add(id, { env: newVariable(id) }) }
    }

    const [, name, fallback] = FROM_ENVIRONMENT.exec(expression) ?? []
    if (!name)
      throw new Unmappable(`its ${key} has a variable that only the client can fill in. Write out its value.`)
    const value = process.env[name]
    if (!value && fallback !== undefined) return fallback
    if (value && isSetting(key, name, value)) {
      this.#draft.notes.add(`${name} is no credential, so its present value is written out.`)
      return value
    }
    return { secret: this.#draft.vault.add(name, { env: name }) }
  }
}

/** A variable stays a reference unless it clearly holds no credential. */
function isSetting(key: string, name: string, value: string): boolean {
  if (isCredential(key, value) || isCredential(name, value)) return false
  return isPath(value) || namesSetting(name) || namesSetting(key) || /^(?:true|false|\d{1,5})$/i.test(value)
}

/** For `env` and `headers`, where the gateway fills in secrets. */
export function textOf(key: string, parts: Part[]): string {
  const text = parts.map((part) => (typeof part === 'string' ? part : part.secret)).join('')
  const meant = parts.flatMap((part) => (typeof part === 'string' ? [] : secretsNamedIn(part.secret)))
  if (secretsNamedIn(text).join() === meant.join()) return text
  throw new Unmappable(`its ${key} joins a secret to other letters. Put the whole value in one variable.`)
}

export function isPlain(parts: Part[]): parts is string[] {
  return parts.every((part) => typeof part === 'string')
}
