import { type ASTNode, Environment } from '@marcbachmann/cel-js'
import { linearRegex } from '../config/regex.ts'
import type { JsonObject } from '../contract/json.ts'
import { shellWords } from './shell-words.ts'
import type { Call } from './types.ts'

/** What an expression can read. */
export interface Scope {
  args: JsonObject
  tool: string
  agent: string
  run: { id: string | null; untrusted: boolean; requester: string | null; requester_verified: boolean }
  now: Date
}

export interface Expression {
  /** Throws if the expression errors. */
  run(scope: Scope): unknown
  ast: ASTNode
  /** The CEL type of its result; `dyn` if that depends on the arguments. */
  type: string
}

/** The library's `matches` backtracks and cannot be replaced, so calls to it are renamed to this. */
export const LINEAR_MATCHES = 'linear_matches'

const matches = (text: string, pattern: string): boolean => linearRegex(pattern).test(text)

export const functions = new Environment({ homogeneousAggregateLiterals: false })
  .registerFunction(`string.${LINEAR_MATCHES}(string): bool`, matches)
  .registerFunction(`${LINEAR_MATCHES}(string, string): bool`, matches)
  .registerFunction('shell_words(string): list<string>', shellWords)
  .registerFunction('list<string>.startsWith(list<string>): bool', (words: string[], start: string[]) =>
    start.every((word, index) => words[index] === word),
  )

const environment = functions
  .clone()
  .registerVariable('args', 'map')
  .registerVariable('tool', 'string')
  .registerVariable('agent', 'string')
  .registerVariable('run', 'map')
  .registerVariable('now', 'google.protobuf.Timestamp')

export function scopeOf(tool: string, { arguments: args, agent, requester, run, now }: Call): Scope {
  return {
    args,
    tool,
    agent,
    run: {
      id: run.id,
      untrusted: run.untrusted,
      requester: requester?.name ?? null,
      requester_verified: requester?.verified ?? false,
    },
    now: new Date(now),
  }
}

export function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value') return []
  return ([node.args] as unknown[]).flat(3).filter((part): part is ASTNode => typeof part === 'object')
}

/** Throws if the expression does not parse, or fails the checks that need no arguments. */
export function compileExpression(text: string): Expression {
  const run = environment.parse(text)
  makeLinear(run.ast)
  const { error, type = 'dyn' } = run.check()
  if (error) throw error
  return { run, ast: run.ast, type }
}

function makeLinear(node: ASTNode): void {
  const children = childrenOf(node)
  if ((node.op === 'call' || node.op === 'rcall') && node.args[0] === 'matches') {
    ;(node.args as unknown[])[0] = LINEAR_MATCHES
    const pattern = children.at(-1)
    if (pattern?.op === 'value' && typeof pattern.args === 'string') linearRegex(pattern.args)
  }
  children.forEach(makeLinear)
}
