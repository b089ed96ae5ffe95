import { unescape as percentDecoded } from 'node:querystring'
import type { Json, JsonObject } from '../../../../contract/json.ts'
import { objectOf, Unmappable } from '../draft.ts'

export function targetOf(document: JsonObject, reference: string): Json {
  if (!reference.startsWith('#/'))
    throw new Unmappable('it has a $ref that does not start with "#/". Bundle the document into one file.')
  let value: Json = document
  for (const step of reference.slice(2).split('/')) {
    const key = percentDecoded(step).replaceAll('~1', '/').replaceAll('~0', '~')
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key))
      throw new Unmappable(`its $ref ${reference} leads nowhere.`)
    value = (value as JsonObject)[key] as Json
  }
  return value
}

/** The object that `value` is or refers to. */
export function follow(document: JsonObject, value: Json | undefined): JsonObject {
  const seen = new Set<string>()
  let object = objectOf(value)
  while (typeof object.$ref === 'string') {
    if (seen.has(object.$ref)) throw new Unmappable(`its $ref ${object.$ref} leads back to itself.`)
    seen.add(object.$ref)
    object = objectOf(targetOf(document, object.$ref))
  }
  return object
}
