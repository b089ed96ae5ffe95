import type { Json, JsonObject } from '../../../../contract/json.ts'
import { listOf, objectOf, Unmappable } from '../draft.ts'
import { wordsOf } from '../names.ts'
import { newVariable, type Vault } from '../vault.ts'
import { follow } from './references.ts'

export interface Credentials {
  headers: Record<string, string>
  auth?: JsonObject
}

export function secretFor(vault: Vault, hint: string): string {
  const name = wordsOf(hint).join('_') || 'api'
  return vault.add(name, { env: newVariable(name) })
}

/** The first of the alternatives that the gateway can send; no credentials only if there is none. */
export function credentialsOf(document: JsonObject, security: Json | undefined, vault: Vault): Credentials {
  const alternatives = listOf(security).map((each) => Object.keys(objectOf(each)))
  let refusal: Unmappable | undefined
  for (const names of alternatives.toSorted((a, b) => Number(a.length === 0) - Number(b.length === 0))) {
    try {
      const credentials: Credentials = { headers: {} }
      for (const name of names) addScheme(credentials, document, name, vault)
      return credentials
    } catch (error) {
      if (!(error instanceof Unmappable)) throw error
      refusal ??= error
    }
  }
  if (refusal) throw refusal
  return { headers: {} }
}

function addScheme(credentials: Credentials, document: JsonObject, name: string, vault: Vault): void {
  const scheme = follow(document, objectOf(objectOf(document.components).securitySchemes)[name])
  const { headers } = credentials
  const kind = String(
    scheme.type === 'http' ? scheme.scheme : scheme.type === 'apiKey' ? scheme.in : scheme.type,
  )
  switch (scheme.type === undefined ? undefined : kind.toLowerCase()) {
    case 'bearer':
    case 'oauth2':
    case 'openidconnect':
      headers.Authorization = `Bearer ${secretFor(vault, name)}`
      return
    case 'basic':
      credentials.auth = {
        username: secretFor(vault, `${name} username`),
        password: secretFor(vault, `${name} password`),
      }
      return
    case 'header':
      headers[String(scheme.name)] = secretFor(vault, name)
      return
    case 'cookie':
      headers.Cookie = [headers.Cookie, `${scheme.name}=${secretFor(vault, name)}`].filter(Boolean).join('; ')
      return
    case 'query':
      throw new Unmappable(
        `its key "${name}" goes in the query, and the gateway sends secrets only in headers.`,
      )
    case undefined:
      throw new Unmappable(`its security scheme "${name}" is not under components.securitySchemes.`)
    default:
      throw new Unmappable(`its security scheme "${name}" is ${kind}, which the gateway cannot send.`)
  }
}
