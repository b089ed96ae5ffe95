import { FRAMING_HEADER } from '../../../../config/check-calls.ts'
import type { Json, JsonObject } from '../../../../contract/json.ts'
import { listOf, objectOf, Unmappable } from '../draft.ts'
import { plainName, unusedName, wordSet } from '../names.ts'
import type { Vault } from '../vault.ts'
import { follow } from './references.ts'
import { Schemas } from './schemas.ts'
import { secretFor } from './security.ts'

/** OpenAPI has parameters with the first three names ignored, and the gateway sets the others. */
const NOT_AN_ARGUMENT = /^(?:accept|content-type|authorization|host|idempotency-key)$/i
const CREDENTIAL = /^(?:x-)?(?:api[-_]?(?:key|token)|(?:access|auth)[-_]?token|client[-_]?secret)$/i
const SEPARATORS: JsonObject = {
  form: 'commas',
  simple: 'commas',
  spaceDelimited: 'spaces',
  pipeDelimited: '|',
}
const FLAT_KEYWORDS = wordSet('type properties required description additionalProperties')
const FORM = 'application/x-www-form-urlencoded'

/** One operation's parameters and body, as a tool's `input` and the templates that place each argument. */
export class Request {
  /** The placeholder of each path parameter. */
  readonly segments = new Map<string, string>()
  readonly properties = new Map<string, Json>()
  readonly http: JsonObject = {}
  readonly headers: Record<string, string>
  readonly #query = new Map<string, string>()
  readonly #required: string[] = []
  readonly #document: JsonObject
  readonly #schemas: Schemas

  constructor(document: JsonObject, headers: Record<string, string>) {
    this.#document = document
    this.#schemas = new Schemas(document)
    this.headers = headers
  }

  addParameter(parameter: JsonObject, vault: Vault, besideForm: boolean): void {
    const name = String(parameter.name)
    const place = String(parameter.in)
    const isRequired = parameter.required === true || place === 'path'
    const refuse = (cause: string): never => {
      throw new Unmappable(`its ${place} parameter "${name}" ${cause}.`)
    }
    if (place === 'header') {
      const isSet = Object.keys(this.headers).some((each) => each.toLowerCase() === name.toLowerCase())
      if (isSet || NOT_AN_ARGUMENT.test(name) || FRAMING_HEADER.test(name)) return
      if (!isRequired) refuse('is optional, and a tool sends the same headers every time')
      if (CREDENTIAL.test(name)) {
        this.headers[name] = secretFor(vault, name)
        return
      }
    } else if (place !== 'path' && place !== 'query') refuse('is not in the path, the query or a header')
    if (place === 'query' && CREDENTIAL.test(name)) refuse('is a credential, and those go only in headers')
    if (place === 'query' && /[[\]]/.test(name)) refuse('has brackets in its name')
    if (parameter.content) refuse('is a document of its own')

    const style = String(parameter.style ?? (place === 'query' ? 'form' : 'simple'))
    if (style === 'matrix' || style === 'label') refuse(`has the style ${style}`)
    const source = follow(this.#document, parameter.schema)
    const types = [source.type ?? (source.properties ? 'object' : [])].flat()
    const isExploded = place === 'query' && (parameter.explode ?? style === 'form') === true
    if (style !== 'deepObject' && types.includes('object'))
      refuse('is an object without the style deepObject')
    const isList = style !== 'deepObject' && types.includes('array')
    if (isList && isExploded && besideForm) refuse('is a repeated key beside a form')

    const isJoined = isList && !isExploded
    const schema = isJoined ? { type: 'string' } : objectOf(this.#schemas.convert(parameter.schema))
    const hint = isJoined && `Separate the values with ${SEPARATORS[style] ?? 'commas'}.`
    const description = [parameter.description ?? objectOf(schema).description, hint]
      .filter(Boolean)
      .join(' ')
    const placeholder = this.#addArgument(name, description ? { ...schema, description } : schema, isRequired)
    if (place === 'path') this.segments.set(name, placeholder)
    else if (place === 'query') this.#query.set(name, placeholder)
    else this.headers[name] = placeholder
  }

  /** A plain object's fields become arguments, so that rules can say `args.amount`. Any other is `body`. */
  addBody(body: JsonObject, method: string): void {
    const type = mediaTypeOf(body)
    if (type === undefined)
      throw new Unmappable(
        `its body is ${Object.keys(objectOf(body.content)).join(' or ')}, not JSON or a form.`,
      )
    if (isForm(body)) this.http.encoding = 'form'
    else if (!/^(?:application\/json|\*\/\*)\s*(?:;|$)/i.test(type)) this.headers['Content-Type'] = type

    const schema = objectOf(this.#schemas.convert(objectOf(objectOf(body.content)[type]).schema))
    const fields = Object.entries(objectOf(schema.properties))
    const required = listOf(schema.required).map(String)
    const isFlat =
      method !== 'DELETE' &&
      fields.length > 0 &&
      !schema.additionalProperties &&
      Object.keys(schema).every((keyword) => FLAT_KEYWORDS.has(keyword)) &&
      fields.every(([name]) => !this.properties.has(name)) &&
      required.every((name) => Object.hasOwn(objectOf(schema.properties), name))
    if (!isFlat) {
      this.http.body = this.#addArgument('body', schema, body.required === true)
      return
    }
    for (const [name, field] of fields) this.properties.set(name, field)
    this.#required.push(...required)
  }

  templates(): JsonObject {
    return {
      ...(Object.keys(this.headers).length > 0 && { headers: this.headers }),
      ...(this.#query.size > 0 && { query: Object.fromEntries(this.#query) }),
      ...this.http,
    }
  }

  input(): JsonObject {
    const { definitions } = this.#schemas
    return {
      type: 'object',
      ...(this.#required.length > 0 && { required: this.#required }),
      properties: Object.fromEntries(this.properties),
      additionalProperties: false,
      ...(definitions.size > 0 && { $defs: Object.fromEntries(definitions) }),
    }
  }

  /** Returns its placeholder. */
  #addArgument(wanted: string, schema: Json, isRequired: boolean): string {
    const plain = plainName(wanted, 'value').replace(/^\d/, '_$&')
    const name = unusedName(plain, (each) => this.properties.has(each))
    this.properties.set(name, schema)
    if (isRequired) this.#required.push(name)
    return `{${name}}`
  }
}

function mediaTypeOf({ content }: JsonObject): string | undefined {
  const types = Object.keys(objectOf(content))
  const kinds = [
    /^application\/json\s*(?:;|$)/i,
    /^application\/[\w.-]+\+json\b/i,
    new RegExp(`^${FORM}`, 'i'),
    /^\*\/\*$/,
  ]
  return kinds.map((kind) => types.find((type) => kind.test(type))).find(Boolean)
}

export function isForm(body: JsonObject): boolean {
  return mediaTypeOf(body)?.toLowerCase().startsWith(FORM) === true
}
