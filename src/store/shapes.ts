import { type RawBuilder, sql } from 'kysely'
import type { Entry } from '../audit/entry.ts'
import type { Action, Bulk } from '../core/action.ts'
import { type Run, runKey } from '../core/run.ts'
import { dueAt } from '../core/transition.ts'
import { actionFromRow, BULK, documentOf } from './bulk.ts'
import type { Tables } from './tables.ts'

/** How values of one kind become rows. */
export interface Shape<Value> {
  table: keyof Tables
  key: string[]
  /** The columns after the key that never change, then those that may. `toRow` follows this order. */
  fixed: string[]
  changing: string[]
  toRow(value: Value, key: string): unknown[]
}

/** A shape that is also read back, by a key of one column. */
export interface ReadShape<Value> extends Shape<Value> {
  read: RawBuilder<unknown>
  fromRow(row: never): Value
}

export const actionShape: ReadShape<Action> = {
  table: 'actions',
  key: ['id'],
  fixed: ['agent', 'tool', 'run_id', 'requester', 'drill', 'created_at'],
  changing: ['status', 'approval', 'due_at', 'settled_at', 'approved_by', 'doc', 'result'],
  toRow: (action) => [
    action.id,
    action.agent,
    action.tool,
    action.run_id,
    action.requester?.name ?? null,
    action.drill ? 1 : 0,
    action.created_at,
    action.status,
    action.verdict.approval,
    dueAt(action),
    action.settled_at ?? null,
    action.approved_by?.join(',') ?? null,
    documentOf(action),
    action.result ?? null,
  ],
  read: sql`doc, ${BULK} as bulk, result`,
  fromRow: actionFromRow,
}

export const bulkShape: Shape<Bulk> = {
  table: 'bulks',
  key: ['action_id'],
  fixed: [],
  changing: ['doc'],
  toRow: (bulk, id) => [id, JSON.stringify(bulk)],
}

export const runShape: ReadShape<Run> = {
  table: 'runs',
  key: ['key'],
  fixed: ['agent', 'created_at'],
  changing: ['doc'],
  toRow: (run) => [runKey(run.agent, run.id), run.agent, run.created_at, JSON.stringify(run)],
  read: sql`doc`,
  fromRow: ({ doc }: Tables['runs']) => JSON.parse(doc),
}

export const markShape: ReadShape<unknown> = {
  table: 'marks',
  key: ['key'],
  fixed: [],
  changing: ['value'],
  toRow: (value, key) => [key, JSON.stringify(value)],
  read: sql`value`,
  fromRow: ({ value }: Tables['marks']) => JSON.parse(value),
}

export const settingShape: Shape<unknown> = { ...markShape, table: 'settings' }

export const audienceShape: Shape<Tables['audience']> = {
  table: 'audience',
  key: ['label', 'action_id'],
  fixed: [],
  changing: ['pending_until'],
  toRow: (row) => [row.label, row.action_id, row.pending_until],
}

export const shareShape: Shape<Tables['shares']> = {
  table: 'shares',
  key: ['bucket', 'at', 'action_id'],
  fixed: [],
  changing: ['amount'],
  toRow: (row) => [row.bucket, row.at, row.action_id, row.amount],
}

export const entryShape: Shape<Entry> = {
  table: 'entries',
  key: ['seq'],
  fixed: ['at', 'type', 'actor', 'action_id', 'facts', 'content_hash', 'salt', 'content'],
  changing: [],
  toRow: (e) => [e.seq, e.at, e.type, e.actor, e.action_id, e.facts, e.content_hash, e.salt, e.content],
}
