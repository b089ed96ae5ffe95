import type { ASTNode } from '@marcbachmann/cel-js'
import { suggest } from '../config/problems.ts'
import { isJsonObject, type Json, type JsonObject } from '../contract/json.ts'
import { childrenOf, type Expression, LINEAR_MATCHES } from './cel.ts'
import { listedFields, typesOf } from './fields.ts'
import { probe, typeName } from './probe.ts'

/**
 * Finds expressions that cannot work, by trying each operator and function of the real evaluator on a
 * sample of every type that its operands can have.
 */
export interface Analysis {
  errors: string[]
  /** Fields whose value is used although `input` gives them no type, such as `args.amount`. */
  untyped: Set<string>
  /** Every field that is read. */
  fields: Set<string>
  /** A sample of each type that the result can have, if that is known. */
  results: unknown[] | undefined
}

/** What is known of a part of an expression. */
interface Known {
  samples?: unknown[] | undefined
  /** Present for a variable and the fields under it. */
  field?: { name: string; schema: JsonObject }
}
type Variables = ReadonlyMap<string, Known>

const SAMPLES: Record<string, unknown[]> = {
  string: ['a'],
  number: [1.5],
  integer: [1],
  boolean: [true],
  array: [[]],
  object: [{}],
  null: [null],
}
const RUN: JsonObject = {
  type: 'object',
  properties: {
    id: { type: ['string', 'null'] },
    untrusted: { type: 'boolean' },
    requester: { type: ['string', 'null'] },
    requester_verified: { type: 'boolean' },
  },
}
const LOOPS = new Set(['all', 'exists', 'exists_one', 'map', 'filter'])
const BINARY = new Set(['+', '-', '*', '/', '%', '<', '<=', '>', '>=', '==', '!=', 'in'])

export function analyse({ ast }: Expression, text: string, input: JsonObject | undefined): Analysis {
  const errors: string[] = []
  const untyped = new Set<string>()
  const fields = new Set<string>()
  const quote = (node: ASTNode): string => `\`${text.slice(node.start, node.end)}\``

  function member(owner: Known, key: string | undefined): Known {
    if (!owner.field) return {}
    const { name, schema } = owner.field
    if (key === undefined) {
      const items = typesOf(schema)?.includes('array') ? schema.items : schema.additionalProperties
      return fieldOf(`${name}[]`, items)
    }
    const listed = listedFields(schema)
    if (listed && !listed.includes(key)) {
      const lacks = name === 'run' ? 'A run has no' : "The tool's input has no"
      errors.push(`${lacks} field ${name}.${key}. ${suggest(key, listed)}`)
      return {}
    }
    fields.add(`${name}.${key}`)
    const declared = schema.properties as JsonObject | undefined
    return fieldOf(
      `${name}.${key}`,
      declared && Object.hasOwn(declared, key) ? declared[key] : schema.additionalProperties,
    )
  }

  /** Visits a node whose value is used, not just looked into. */
  function use(node: ASTNode, variables: Variables): Known {
    const known = visit(node, variables)
    if (known.field && !typesOf(known.field.schema)) untyped.add(known.field.name)
    return known
  }

  function apply(node: ASTNode, operands: Known[], write: (names: string[]) => string): Known {
    const lists = operands.map(({ samples }) => samples)
    if (operands.length > 3 || !lists.every((list) => list !== undefined)) return {}
    const { results, failed } = probe(write(operands.map((_, index) => `v${index}`)), lists)
    if (failed) return {}
    if (results.length > 0) return { samples: results }
    const types = lists.map((list) => (list.length > 3 ? 'any JSON value' : list.map(typeName).join(' or ')))
    const fix = lists.flat().some((sample) => typeof sample === 'bigint')
      ? 'JSON numbers are doubles: write 1.0 for 1, or convert with int().'
      : 'Check the types in input.'
    errors.push(`${quote(node)} can only error: it is given ${types.join(' and ')}. ${fix}`)
    return {}
  }

  function compare(node: ASTNode, left: Known, right: Known): void {
    if (!left.samples || !right.samples) return
    const family = (sample: unknown): string => (typeof sample === 'bigint' ? 'double' : typeName(sample))
    const others = right.samples.map(family)
    if (others.length === 0 || [...left.samples, ...right.samples].includes(null)) return
    if (left.samples.some((sample) => others.includes(family(sample)))) return
    errors.push(
      `${quote(node)} compares ${typeName(left.samples[0])} with ${typeName(right.samples[0])}, which are never equal. Check the quotes, and the type in input.`,
    )
  }

  function visit(node: ASTNode, variables: Variables): Known {
    const children = childrenOf(node)
    const [first, second] = children as [ASTNode, ASTNode]
    if (node.op === 'value') return { samples: [node.args] }
    if (node.op === 'id') return variables.get(node.args) ?? {}
    if (node.op === '.') return member(visit(first, variables), node.args[1])
    if (node.op === '[]') {
      use(second, variables)
      const key = second.op === 'value' && typeof second.args === 'string' ? second.args : undefined
      return member(visit(first, variables), key)
    }
    const name = node.op === 'call' || node.op === 'rcall' ? node.args[0] : undefined
    if (name === 'has') {
      visit(first, variables)
      return { samples: [true] }
    }
    if (node.op === 'rcall' && second?.op === 'id' && (LOOPS.has(name as string) || name === 'bind')) {
      const source = name === 'bind' ? visit(children[2] as ASTNode, variables) : use(first, variables)
      const isList = source.field && typesOf(source.field.schema)?.join() === 'array'
      const bound = name === 'bind' ? source : isList ? member(source, undefined) : {}
      const inner = new Map(variables).set(second.args, bound)
      for (const body of children.slice(name === 'bind' ? 3 : 2)) use(body, inner)
      return {}
    }
    const operands = children.map((child) => use(child, variables))
    const [left, right] = operands as [Known, Known]
    if (node.op === 'list')
      return { samples: [operands.flatMap(({ samples }) => samples?.slice(0, 1) ?? [])] }
    if (node.op === '==' || node.op === '!=' || node.op === 'in') {
      const isLiteralList = second.op === 'list' && childrenOf(second).every(({ op }) => op === 'value')
      if (node.op !== 'in') compare(node, left, right)
      else if (isLiteralList) compare(node, left, { samples: right.samples?.[0] as unknown[] })
      return { samples: [true] }
    }
    if (BINARY.has(node.op)) return apply(node, operands, (names) => names.join(` ${node.op} `))
    if (node.op === '!_' || node.op === '-_') return apply(node, operands, () => `${node.op[0]}v0`)
    if (node.op === '&&' || node.op === '||') {
      children.forEach((child, index) => void apply(child, [operands[index] as Known], () => '!v0'))
      return { samples: [true] }
    }
    if (name === 'dyn' || name === 'type') return {}
    if (node.op === 'call') return apply(node, operands, (names) => `${name}(${names.join(', ')})`)
    if (node.op === 'rcall')
      return apply(node, operands, ([on, ...rest]) => `${on}.${name}(${rest.join(', ')})`)
    return {}
  }

  const variables = new Map<string, Known>([
    ['args', fieldOf('args', { ...input, type: 'object' })],
    ['run', fieldOf('run', RUN)],
    ['tool', { samples: ['a'] }],
    ['agent', { samples: ['a'] }],
    ['now', { samples: [new Date(0)] }],
  ])
  const results = use(ast, variables).samples
  return {
    errors: errors.map((error) => error.replaceAll(LINEAR_MATCHES, 'matches')),
    untyped,
    fields,
    results,
  }
}

function fieldOf(name: string, given: Json | undefined): Known {
  const schema = isJsonObject(given) ? given : {}
  const samples = (typesOf(schema) ?? Object.keys(SAMPLES)).flatMap((type) => SAMPLES[type] ?? [])
  return { samples, field: { name, schema } }
}
