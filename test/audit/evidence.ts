import { randomUUID } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { sql } from 'kysely'
import { expect } from 'vitest'
import { openCheckpoint, parseVerifierKey } from '../../src/audit/checkpoint.ts'
import { LogVerifier } from '../../src/audit/verify.ts'
import type { TestGateway } from '../support/gateway.ts'

export const linesOf = (text: string) => text.trimEnd().split('\n')

export function save(test: TestGateway, text: string) {
  const file = join(test.folder, randomUUID())
  writeFileSync(file, text)
  return file
}

/** What an auditor downloads. */
export async function download(test: TestGateway) {
  const head = await test.get('audrey', '/v1/audit/checkpoint')
  expect(head.status, head.text).toBe(200)
  const { text } = await test.get('audrey', '/v1/audit/export')
  return { log: text, note: head.body.note as string, key: head.body.key as string }
}

export function verify({ log, note, key }: { log: string; note: string; key: string }, ...older: string[]) {
  const open = (text: string) => openCheckpoint(text, parseVerifierKey(key))
  const verifier = new LogVerifier(open(note), older.map(open))
  for (const line of linesOf(log)) verifier.add(line)
  return verifier.finish()
}

/** Entries that belong to no action. */
export function fill(test: TestGateway, count: number, note = 'filler') {
  return test.gateway.store.write((tx) => {
    for (let index = 0; index < count; index++)
      tx.log({ type: 'test.noted', actor: 'bot', content: { note, index } })
  })
}

/** What the database's owner can do: the triggers bind only those who leave them in place. */
export function tamper(test: TestGateway, ...statements: string[]) {
  const { store } = test.gateway
  return store.write(async (tx) => {
    const on = store.database.name === 'postgres' ? ' on entries' : ''
    const drops = ['no_delete', 'no_update', 'only_erase'].map(
      (name) => `drop trigger if exists entries_${name}${on}`,
    )
    for (const statement of [...drops, ...statements]) await sql.raw(statement).execute(await tx.sql())
  })
}
