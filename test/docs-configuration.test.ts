import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { parseConfig } from '../src/config/load.ts'
import { parseSource } from '../src/config/source.ts'
import { isJsonObject } from '../src/contract/json.ts'
import { compilePolicy } from '../src/policy/policy.ts'
import { failedTests } from '../src/policy/rehearse.ts'
import { BASE } from './support/policy.ts'

const root = join(import.meta.dirname, '..')
const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
]
const blocks = pages
  .filter((page) => page.endsWith('.md') && existsSync(join(root, page)))
  .flatMap((page) => {
    const text = readFileSync(join(root, page), 'utf8')
    return Array.from(text.matchAll(/^( *)```yaml\b.*\n([\s\S]*?)^\1```/gm), (match) => ({
      where: `${page}:${text.slice(0, match.index).split('\n').length}`,
      yaml: match[2],
    }))
  })

/** A block's people, agents and secrets join the base's, so that it shows only what it is about. */
function overBase(settings) {
  const joined = Object.entries(BASE).map(([key, base]) => [key, { ...base, ...settings[key] }])
  return { ...settings, ...Object.fromEntries(joined) }
}

test('the docs have examples', () => expect(blocks.length).toBeGreaterThan(5))

test.each(blocks)('the example at $where loads and passes its tests', ({ where, yaml }) => {
  const { value } = parseSource(yaml, where)
  expect(isJsonObject(value)).toBe(true)
  const loaded = parseConfig(stringify(overBase(value)), `${where} (merged)`)
  expect(failedTests(loaded.config, compilePolicy(loaded))).toEqual([])
})
