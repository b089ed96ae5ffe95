import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import pg from 'pg'

export const POSTGRES = process.env.YESONCE_TEST_POSTGRES

export interface TestDatabase {
  location: string
  drop(): Promise<void>
}

async function administer(statement: string) {
  const client = new pg.Client(POSTGRES)
  await client.connect()
  await client.query(statement).finally(() => client.end())
}

export const sqlite = {
  name: 'sqlite',
  async create(): Promise<TestDatabase> {
    const folder = mkdtempSync(join(tmpdir(), 'yesonce-db-'))
    return {
      location: join(folder, 'yesonce.db'),
      drop: async () => rmSync(folder, { recursive: true, force: true }),
    }
  },
}

export const postgres = {
  name: 'postgres',
  async create(): Promise<TestDatabase> {
    const name = `yesonce_test_${randomUUID().slice(0, 8)}`
    await administer(`create database ${name}`)
    const url = new URL(POSTGRES as string)
    url.pathname = name
    return { location: url.href, drop: () => administer(`drop database ${name} with (force)`) }
  },
}

export type DatabaseKind = typeof sqlite

/** For `describe.each`. PostgreSQL is among them when YESONCE_TEST_POSTGRES names a server. */
export const databases: DatabaseKind[] = POSTGRES ? [sqlite, postgres] : [sqlite]
