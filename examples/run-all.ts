import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const fileOf = (name: string): string => fileURLToPath(new URL(`${name}/story.ts`, import.meta.url))
const all = readdirSync(new URL('.', import.meta.url)).filter((name) => existsSync(fileOf(name)))
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all

for (const name of chosen) {
  if (!all.includes(name)) throw new Error(`There is no example "${name}". Choose from: ${all.join(', ')}.`)
  console.log(`\n== ${name}`)
  const { status } = spawnSync(process.execPath, ['--import', 'tsx', fileOf(name)], { stdio: 'inherit' })
  if (status !== 0) process.exitCode = 1
}
