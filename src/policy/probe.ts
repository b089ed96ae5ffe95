import { functions } from './cel.ts'

const probes = functions.clone({ unlistedVariablesAreDyn: true })

export function typeName(sample: unknown): string {
  if (sample === null) return 'null'
  if (Array.isArray(sample)) return 'list'
  const names: Record<string, string> = { number: 'double', bigint: 'int', boolean: 'bool', string: 'string' }
  if (typeof sample !== 'object') return names[typeof sample] ?? typeof sample
  return sample instanceof Date
    ? 'timestamp'
    : sample.constructor === Object
      ? 'map'
      : sample.constructor.name
}

/**
 * Runs `expression` with `v0`, `v1`… set to each combination of samples, and keeps one result of each type.
 * `failed` means that the types fit and a sample's value did not, as in `int("a")`.
 */
export function probe(expression: string, lists: unknown[][]): { results: unknown[]; failed: boolean } {
  const run = probes.parse(expression)
  const results = new Map<string, unknown>()
  let rows: unknown[][] = [[]]
  for (const list of lists) rows = rows.flatMap((row) => list.map((sample) => [...row, sample]))
  for (const row of rows) {
    try {
      const result: unknown = run(Object.fromEntries(row.map((sample, index) => [`v${index}`, sample])))
      results.set(typeName(result), result)
    } catch (error) {
      if (!String((error as { code?: string }).code).endsWith('_overload'))
        return { results: [], failed: true }
    }
  }
  return { results: [...results.values()], failed: false }
}
