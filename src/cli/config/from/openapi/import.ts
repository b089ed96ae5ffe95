import type { Json, JsonObject } from '../../../../contract/json.ts'
import { type Draft, type ImportOptions, isWanted, listOf, objectOf, Unmappable } from '../draft.ts'
import { plainName, unusedName, wordSet } from '../names.ts'
import { toolOf } from './operation.ts'
import { follow } from './references.ts'

const METHODS = wordSet('GET HEAD POST PUT PATCH DELETE')
const OTHER_METHODS = wordSet('OPTIONS TRACE')

export function importOperations(draft: Draft, document: JsonObject, options: ImportOptions): void {
  if (!/^3(?:\.[01](?:\.|$)|$)/.test(String(document.openapi).trim()))
    throw new Error('Only OpenAPI 3.0 and 3.1 can be imported. Convert the document to one of them.')
  const taken = new Set<string>()
  for (const [path, listed] of Object.entries(objectOf(document.paths))) {
    if (path.startsWith('x-')) continue
    draft.attempt(path, () => {
      if (!path.startsWith('/')) throw new Unmappable('a path must start with "/".')
      const item = follow(document, listed)
      for (const [key, value] of Object.entries(item)) {
        const method = key.toUpperCase()
        if (!METHODS.has(method) && !OTHER_METHODS.has(method)) continue
        const source = objectOf(value)
        const wanted = plainName(
          String(source.operationId ?? ''),
          plainName(method.toLowerCase() + path, key),
        )
        const name = unusedName(wanted, (each) => taken.has(each))
        taken.add(name)
        if (!isWanted(name, options)) continue
        draft.attempt(`${method} ${path}`, () => {
          if (!METHODS.has(method)) throw new Unmappable(`the gateway does not send ${method}.`)
          const [server] = [source.servers, item.servers, document.servers].flatMap(listOf)
          const base = baseOf(options.baseUrl ?? addressOf(server))
          const parameters = [item.parameters, source.parameters].flatMap(listOf)
          draft.tools.push(toolOf(draft, document, { name, method, path, base, parameters, source }))
          draft.notes.add(`Calls and their credentials go to ${base}.`)
        })
      }
    })
  }
  if (!objectOf(document.components).securitySchemes)
    draft.notes.add(
      'The document names no security scheme. If the API needs a key, add a secret and a header.',
    )
}

function addressOf(server: Json | undefined): string {
  const { url = '', variables } = objectOf(server)
  return String(url).replace(/\{([^{}]*)\}/g, (whole, name: string) =>
    String(objectOf(objectOf(variables)[name]).default ?? whole),
  )
}

/** A fault here is rarely one operation's alone, so it stops the import. */
function baseOf(address: string): string {
  const url = /[{}]/.test(address) ? null : URL.parse(address)
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error('The API has no full address. Give one, as in --base-url https://api.example.com/v1.')
  if (url.username || url.password || url.search)
    throw new Error("The API's address has credentials or a query. Give one without, with --base-url.")
  return url.origin + url.pathname.replace(/\/$/, '')
}
