import { isJsonObject, type JsonObject } from '../contract/json.ts'

/** With one of these, `properties` is not the whole list of fields. */
const OPENERS = [
  'additionalProperties',
  'patternProperties',
  'allOf',
  'anyOf',
  'oneOf',
  '$ref',
  'if',
  'dependentSchemas',
]

/** The names of an object's fields, if its schema lists them all. */
export function listedFields(schema: JsonObject): string[] | undefined {
  const { properties, required, additionalProperties } = schema
  if (OPENERS.some((word) => schema[word])) return undefined
  if (!isJsonObject(properties) && additionalProperties !== false) return undefined
  return [
    ...new Set([...Object.keys(properties ?? {}), ...(Array.isArray(required) ? required.map(String) : [])]),
  ]
}

/** The JSON types that a schema allows, if it says. */
export function typesOf(schema: JsonObject): string[] | undefined {
  if (schema.type !== undefined) return [schema.type].flat().map(String)
  const values = schema.const === undefined ? schema.enum : [schema.const]
  if (Array.isArray(values)) {
    return [
      ...new Set(values.map((one) => (one === null ? 'null' : Array.isArray(one) ? 'array' : typeof one))),
    ]
  }
  const branches = schema.anyOf ?? schema.oneOf
  if (!Array.isArray(branches)) return undefined
  const types = branches.map((branch) => (isJsonObject(branch) ? typesOf(branch) : undefined))
  return types.every((type) => type !== undefined) ? types.flat() : undefined
}
