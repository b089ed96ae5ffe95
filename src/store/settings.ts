import type { Connection } from './database.ts'

/** A snapshot. Its identity changes whenever a value does, so what is derived from it can be cached by it. */
export interface Settings {
  version: number
  values: ReadonlyMap<string, unknown>
}

export async function readSettings(connection: Connection): Promise<Settings> {
  const { rows } = await connection.query<{ version: number; key: string | null; value: string }>(
    'select settings_version as version, key, value from head left join settings on 1 = 1',
  )
  const values = new Map(
    rows.flatMap(({ key, value }) => (key === null ? [] : [[key, JSON.parse(value)] as const])),
  )
  return { version: rows[0]?.version ?? 0, values }
}
