import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { checkCalls } from './check-calls.ts'
import { checkChannels } from './check-channels.ts'
import { checkDrills } from './check-drills.ts'
import { checkPeople } from './check-people.ts'
import { checkSecretNames, checkTools } from './check-tools.ts'
import { describePolicy } from './document.ts'
import type { Problem } from './problems.ts'
import { readText } from './read-text.ts'
import type { LoadedConfig } from './schema.ts'
import { readShape } from './shape.ts'
import { parseSource } from './source.ts'

const POSTGRES = /^postgres(ql)?:\/\//

/** Throws one error that lists the problems, each with its file, line and column. Reads no secret. */
export function loadConfig(file: string): LoadedConfig {
  if (!existsSync(file)) {
    throw new Error(`${file} does not exist. Write one with \`yesonce init\`, or name yours with --config.`)
  }
  return parseConfig(readText(file), file)
}

/** As `loadConfig`, for text that stands in for `file`. */
export function parseConfig(text: string, file: string): LoadedConfig {
  const source = parseSource(text, file)
  const config = readShape(source)
  // Agents choose the names that are looked up here, and `constructor` must find nothing.
  for (const section of [config.people, config.agents, config.secrets, config.servers, config.tools]) {
    Object.setPrototypeOf(section, null)
  }
  source.refuse([
    ...checkDatabase(config.database),
    ...checkPeople(config),
    ...checkTools(config),
    ...checkCalls(config),
    ...checkSecretNames(config),
    ...checkDrills(config),
    ...checkChannels(config),
  ])

  const folder = dirname(resolve(file))
  if (!POSTGRES.test(config.database)) config.database = resolve(folder, config.database)
  const colon = config.listen.lastIndexOf(':')
  const listen = {
    host: config.listen.slice(0, colon).replace(/^\[|\]$/g, ''),
    port: Number(config.listen.slice(colon + 1)),
  }
  const publicUrl = (config.public_url ?? `http://localhost:${listen.port}`).replace(/\/+$/, '')
  return { config, file: resolve(file), folder, listen, publicUrl, ...describePolicy(config), source }
}

function checkDatabase(database: string): Problem[] {
  if (POSTGRES.test(database) || !(database.includes('://') || database === ':memory:')) return []
  return [{ path: ['database'], text: "Expected a SQLite file's path or a postgres:// URL." }]
}
