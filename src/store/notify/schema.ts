import type { DialectName } from '../database.ts'
import type { Db } from '../tables.ts'

export async function createTables(_db: Db, _dialect: DialectName): Promise<void> {}
