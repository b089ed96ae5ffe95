import { isJsonObject, type Json, type JsonObject } from '../contract/json.ts'
import { valueAt } from '../core/paths.ts'
import { PLACEHOLDER } from '../core/template.ts'
import { Refusal } from './objection.ts'

/** `literals` has one item more than `paths`: the text before, between and after the placeholders. */
export interface Template {
  literals: string[]
  paths: string[]
}

/** Doubled braces are plain text: `{{print}}` is `{print}`. */
export function parseTemplate(text: string): Template {
  const literals: string[] = []
  const paths: string[] = []
  let literal = ''
  let copied = 0
  for (const { 0: whole, 1: path, index } of text.matchAll(PLACEHOLDER)) {
    const end = index + whole.length
    if (text[index - 1] === '{' && text[end] === '}') {
      literal += text.slice(copied, index - 1) + whole
      copied = end + 1
      continue
    }
    literals.push(literal + text.slice(copied, index))
    paths.push(path as string)
    literal = ''
    copied = end
  }
  return { literals: [...literals, literal + text.slice(copied)], paths }
}

function requiredAt(args: JsonObject, path: string): Json {
  const value = valueAt(args, path)
  if (value === undefined) throw new Refusal('invalid', `The argument "${path}" is missing.`)
  return value
}

/** Arguments are put between the literals and never read again, so nothing inside one is expanded. */
export function fill(
  { literals, paths }: Template,
  args: JsonObject,
  encode?: (value: string, path: string) => string,
): string {
  let text = literals[0] as string
  for (const [index, path] of paths.entries()) {
    const value = requiredAt(args, path)
    if (typeof value === 'object') {
      throw new Refusal('invalid', `The argument "${path}" must be text, a number or a boolean.`)
    }
    text += (encode ? encode(String(value), path) : String(value)) + literals[index + 1]
  }
  return text
}

export interface TypedTemplate {
  paths: string[]
  /** Undefined if the template is one placeholder and its optional argument is absent. */
  fill(args: JsonObject): Json | undefined
}

/** A string that is just one placeholder takes the argument's value, of whatever type. */
export function parseTypedTemplate(template: Json, optional: boolean): TypedTemplate {
  if (typeof template === 'string') {
    const parsed = parseTemplate(template)
    const { paths, literals } = parsed
    if (paths.length !== 1 || literals.join('') !== '') return { paths, fill: (args) => fill(parsed, args) }
    const read = optional ? valueAt : requiredAt
    return { paths, fill: (args) => read(args, paths[0] as string) }
  }
  if (typeof template !== 'object' || template === null) return { paths: [], fill: () => template }
  const members = Object.entries(template).map(
    ([key, value]) => [key, parseTypedTemplate(value, optional)] as const,
  )
  return {
    paths: members.flatMap(([, member]) => member.paths),
    fill(args) {
      const filled = members.flatMap(([key, member]) => {
        const value = member.fill(args)
        return value === undefined ? [] : [[key, value] as const]
      })
      return isJsonObject(template) ? Object.fromEntries(filled) : filled.map(([, value]) => value)
    },
  }
}

/** What a tool with no `input` tells a model. `textual` placeholders stand inside text, `typed` ones do not. */
export function schemaOfPlaceholders(textual: string[], typed: string[] = []): JsonObject {
  const rootOf = (path: string): string => path.split('.')[0] as string
  const properties = Object.fromEntries([
    ...typed.map((path) => [rootOf(path), {}]),
    ...textual.map((path) => [rootOf(path), path.includes('.') ? {} : { type: 'string' }]),
  ])
  return { type: 'object', properties, required: Object.keys(properties) }
}
