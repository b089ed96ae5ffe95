import type { Directory } from '../core/people.ts'
import type { Config } from './schema.ts'

export function directoryOf(config: Config): Directory {
  return new Map(
    Object.entries(config.people).map(([name, { email, roles, manager }]) => [
      name,
      { name, email, roles, manager },
    ]),
  )
}
