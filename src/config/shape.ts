import { z } from 'zod'
import { isJsonObject } from '../contract/json.ts'
import { type Path, type Problem, suggest, unknown } from './problems.ts'
import { type Config, configSchema } from './schema.ts'
import type { Source } from './source.ts'

type Issue = z.core.$ZodIssue

const EXPECTED: Record<string, string> = {
  string: 'text. Put the value in quotes',
  number: 'a number, such as 1500 or 0.5, without quotes or separators',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list, such as [a, b]',
  object: 'keys with values, such as { key: value }',
  record: 'keys with values, such as { key: value }',
}

/** The configuration, if every key is known and every value has the right form. */
export function readShape(source: Source): Config {
  if (!isJsonObject(source.value)) {
    source.refuse([
      { path: [], text: 'Expected settings such as people, agents and tools. See `yesonce init`.' },
    ])
  }
  // A section whose entries are all commented out is an empty section.
  const settings = Object.entries(source.value as object).filter(
    ([key, value]) => value !== null || !Object.hasOwn(configSchema.shape, key),
  )
  const parsed = configSchema.safeParse(Object.fromEntries(settings), { error: wording, reportInput: true })
  source.refuse(parsed.error?.issues.flatMap((issue) => problemsOf(issue, [])) ?? [])
  return parsed.data as Config
}

/** For issues whose schema has no message of its own. */
function wording(issue: z.core.$ZodRawIssue): string | undefined {
  // Only here is the schema at hand, so its keys travel to `problemsOf` in the message.
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
    return Object.keys(issue.inst.shape).join(' ')
  }
  if (issue.code === 'invalid_type' && EXPECTED[issue.expected]) {
    return issue.input === null ? 'Has no value' : `Expected ${EXPECTED[issue.expected]}`
  }
  if (issue.code === 'invalid_value') {
    const known = issue.values.map(String)
    return typeof issue.input === 'string'
      ? unknown('value', issue.input, known)
      : `Expected ${known.join(' or ')}`
  }
  if (issue.code === 'invalid_format' && issue.format === 'date') return 'Expected a date such as 2027-07-01'
  return undefined
}

function problemsOf(issue: Issue, parent: Path): Problem[] {
  const path = [...parent, ...issue.path]
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({
      path: [...path, key],
      text: key.includes(' ')
        ? 'Unknown key. Inside { }, put text that contains a comma in quotes.'
        : `Unknown key. ${suggest(key, issue.message.split(' '))}`,
    }))
  }
  if (issue.code === 'invalid_key')
    return issue.issues.flatMap((inner) => problemsOf({ ...inner, input: '' } as Issue, path))
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    const nearest = issue.errors.reduce((a, b) => (remoteness(b) < remoteness(a) ? b : a))
    return nearest.flatMap((inner) => problemsOf(inner, path))
  }
  const isMissing =
    issue.input === undefined && (issue.code === 'invalid_type' || issue.code === 'invalid_value')
  if (!isMissing) return [{ path, text: /[.?…]$/.test(issue.message) ? issue.message : `${issue.message}.` }]
  const choices = issue.code === 'invalid_value' ? `: ${issue.values.join(', ')}` : ''
  return [{ path, text: `Missing. Add "${String(path.at(-1))}"${choices}.` }]
}

/** How far a value is from one of a union's forms. */
function remoteness(issues: readonly Issue[]): number {
  return issues.reduce((sum, issue) => {
    if (issue.code === 'invalid_type' && issue.path.length === 0) return sum + 1000
    if (issue.code === 'invalid_union') return sum + Math.min(1000, ...issue.errors.map(remoteness))
    return sum + (issue.code === 'unrecognized_keys' ? issue.keys.length * 2 : 1)
  }, 0)
}
