import { fullFormats } from 'ajv-formats/dist/formats.js'
import { RE2JS } from 're2js'
import { linearRegex } from '../../../../config/regex.ts'
import type { Json, JsonObject } from '../../../../contract/json.ts'
import { listOf, objectOf, Unmappable } from '../draft.ts'
import { plainName, unusedName, wordSet } from '../names.ts'
import { follow, targetOf } from './references.ts'

const COPIED = wordSet(`
  const default dependentRequired description enum exclusiveMaximum exclusiveMinimum maxItems maxLength
  maxProperties maximum minItems minLength minProperties minimum multipleOf type uniqueItems`)
const ONE_SCHEMA = wordSet(
  'additionalProperties contains else if items not propertyNames then unevaluatedProperties',
)
const SCHEMA_LISTS = wordSet('allOf anyOf oneOf prefixItems')
const SCHEMA_MAPS = wordSet('dependentSchemas patternProperties properties')
const MOST_SCHEMAS = 5000
const DEEPEST = 64

/** Turns one operation's schemas into plain JSON Schema that needs nothing else from the document. */
export class Schemas {
  /** For `$defs`. A target is written out where it is first used, and referred to after that. */
  readonly definitions = new Map<string, Json>()
  readonly #document: JsonObject
  readonly #used = new Set<string>()
  readonly #names = new Map<string, string>()
  #count = 0

  constructor(document: JsonObject) {
    this.#document = document
  }

  convert(value: Json | undefined, depth = 0): Json {
    if (typeof value === 'boolean') return value
    if (++this.#count > MOST_SCHEMAS || depth > DEEPEST)
      throw new Unmappable(`its input has more than ${MOST_SCHEMAS} schemas or ${DEEPEST} levels.`)
    const { $ref, ...source } = objectOf(value)
    const own = this.#keywords(source, depth + 1)
    if (typeof $ref !== 'string') return withNull(withBounds(own), source)
    follow(this.#document, value)
    const target = this.#reference($ref, depth + 1)
    const { description, ...siblings } = own
    const described: JsonObject = description === undefined ? {} : { description }
    // In 3.0, whatever stands beside a $ref is ignored.
    if (typeof target === 'object' && (Object.keys(siblings).length === 0 || !isVersion31(this.#document)))
      return { ...objectOf(target), ...described }
    return { ...own, allOf: [target, ...listOf(own.allOf)] }
  }

  #reference(reference: string, depth: number): Json {
    const target = targetOf(this.#document, reference)
    if (!this.#used.has(reference)) {
      this.#used.add(reference)
      return this.convert(target, depth)
    }
    let name = this.#names.get(reference)
    if (name === undefined) {
      name = unusedName(plainName(reference.split('/').at(-1) ?? '', 'schema'), (each) =>
        this.definitions.has(each),
      )
      this.#names.set(reference, name)
      this.definitions.set(name, true).set(name, this.convert(target, depth))
    }
    return { $ref: `#/$defs/${name}` }
  }

  #keywords(source: JsonObject, depth: number): JsonObject {
    const properties = objectOf(source.properties)
    const isSent = (name: string): boolean =>
      objectOf(properties[name]).readOnly !== true &&
      follow(this.#document, properties[name]).readOnly !== true
    const schema: JsonObject = {}
    for (const [key, value] of Object.entries(source)) {
      if (COPIED.has(key) ? isExact(value) && (value !== null || key === 'const') : isCheckable(key, value)) {
        schema[key] = value
      } else if (key === 'required' && Array.isArray(value)) {
        schema.required = [...new Set(value.map(String))].filter(isSent)
      } else if (ONE_SCHEMA.has(key)) schema[key] = this.convert(value, depth)
      else if (SCHEMA_LISTS.has(key)) {
        // Alternatives that only a discriminator tells apart often overlap, and oneOf would refuse them all.
        const keyword = key === 'oneOf' && source.discriminator && !source.anyOf ? 'anyOf' : key
        schema[keyword] = listOf(value).map((each) => this.convert(each, depth))
      } else if (SCHEMA_MAPS.has(key)) {
        const members = Object.entries(objectOf(value)).filter(
          ([name]) => key !== 'properties' || isSent(name),
        )
        schema[key] = Object.fromEntries(members.map(([name, each]) => [name, this.convert(each, depth)]))
      }
    }
    return schema
  }
}

function isVersion31({ openapi }: JsonObject): boolean {
  return String(openapi).startsWith('3.1')
}

/** A bound such as the largest int64 cannot be held exactly, and no argument can reach it. */
function isExact(value: Json): boolean {
  return typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER
}

/** A format or pattern that the gateway cannot check is left to the API. */
function isCheckable(key: string, value: Json): boolean {
  if (typeof value !== 'string') return false
  if (key !== 'pattern') return key === 'format' && Object.hasOwn(fullFormats, value)
  try {
    return Boolean(linearRegex(RE2JS.translateRegExp(value)))
  } catch {
    return false
  }
}

/** In 3.0, `exclusiveMinimum: true` qualifies `minimum`. */
function withBounds(schema: JsonObject): JsonObject {
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    const { [flag]: isExclusive, [bound]: limit } = schema
    if (typeof isExclusive !== 'boolean') continue
    delete schema[flag]
    if (!isExclusive || limit === undefined) continue
    delete schema[bound]
    schema[flag] = limit
  }
  return schema
}

function withNull(schema: JsonObject, { nullable }: JsonObject): JsonObject {
  return nullable === true && typeof schema.type === 'string'
    ? { ...schema, type: [schema.type, 'null'] }
    : schema
}
