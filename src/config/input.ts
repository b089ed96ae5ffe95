import { Ajv, type ErrorObject } from 'ajv'
import { Ajv2020 } from 'ajv/dist/2020.js'
import { fullFormats } from 'ajv-formats/dist/formats.js'
import { RE2JS } from 're2js'
import type { Json, JsonObject } from '../contract/json.ts'
import { canonical } from '../core/hash.ts'
import { linearRegex } from './regex.ts'

/** What is wrong with the arguments, if anything. It changes nothing in them and quotes no value. */
export type InputCheck = (args: JsonObject) => string | undefined

/** The formats whose expressions slow down on long text, and the longest that is valid. */
const LONGEST = { email: 320, url: 2048 } as const

/** One for each draft, since compiling a draft's own schema takes a while. */
const schemaCheckers = new Map<typeof Ajv, Ajv>()

/**
 * Throws if the schema is invalid. With `strict`, for schemas written in the configuration, it also throws
 * on an unknown keyword or format and on a pattern that RE2 cannot run. Otherwise those are left to the
 * server whose schema it is.
 */
export function compileInputCheck(schema: JsonObject, { strict = false } = {}): InputCheck {
  // With `$async`, Ajv would answer with a promise, which is always truthy.
  const { $schema, $async, ...body } = schema
  const Draft = /draft-0[467]/.test(String($schema)) ? Ajv : Ajv2020
  const checker = schemaCheckers.get(Draft) ?? new Draft({ logger: false })
  schemaCheckers.set(Draft, checker)
  checker.validateSchema(body, true)
  const validate = compilerOf(Draft, strict).compile(body)
  return (args) => (validate(args) ? undefined : describe(validate.errors?.at(-1) as ErrorObject))
}

/** A new one for each schema, so that no `$id` reaches another's and nothing outlives a reload. */
function compilerOf(Draft: typeof Ajv, strict: boolean): Ajv {
  const ajv = new Draft({
    meta: false,
    validateSchema: false,
    strict: false,
    strictSchema: strict,
    allowMatchingProperties: true,
    ownProperties: true,
    logger: false,
    multipleOfPrecision: 6,
    formats: { ...fullFormats, email: bounded('email'), url: bounded('url') },
    code: { regExp: Object.assign((pattern: string) => regexOf(pattern, strict), { code: 'linearRegex' }) },
  })
  // Ajv's own compares every pair of items.
  return ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    error: { message: 'must not repeat an item' },
    validate: (unique: boolean, items: Json[]) =>
      !unique || new Set(items.map(canonical)).size === items.length,
  })
}

function bounded(format: keyof typeof LONGEST): (text: string) => boolean {
  return (text) => text.length <= LONGEST[format] && (fullFormats[format] as RegExp).test(text)
}

/** Ajv tells patterns apart by `toString`. */
function regexOf(pattern: string, strict: boolean): { test(text: string): boolean; toString(): string } {
  const text = (): string => pattern
  try {
    const regex = linearRegex(RE2JS.translateRegExp(pattern))
    return { test: (value) => regex.test(value), toString: text }
  } catch (error) {
    if (!strict) return { test: () => true, toString: text }
    throw new Error(`${(error as Error).message}. Patterns are RE2: no lookaround, no backreferences`)
  }
}

function describe({ instancePath, keyword, message, params }: ErrorObject): string {
  const where = `arguments${instancePath.replaceAll('/', '.')}`.slice(0, 200)
  const extra: unknown = params.additionalProperty ?? params.unevaluatedProperty
  if (typeof extra === 'string')
    return `${where} must not have the property ${JSON.stringify(extra.slice(0, 100))}.`
  if (keyword === 'enum') return `${where} must be one of ${JSON.stringify(params.allowedValues)}.`
  return `${where} ${message}.`
}
