import { setTimeout as sleep } from 'node:timers/promises'
import { sql } from 'kysely'
import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { databases, type TestDatabase } from '../../test/support/databases.ts'
import { addShare, removeShare, totalWith } from './limits.ts'
import { readMark } from './marks.ts'
import { openStore, type Store } from './store.ts'

describe.each(databases)('$name', (kind) => {
  let database: TestDatabase
  let store: Store
  beforeEach(async () => {
    database = await kind.create()
    store = await openStore(database.location)
  })
  afterEach(() => store.close().then(database.drop))
  const types = async () =>
    (await store.db.selectFrom('entries').select(['seq', 'type']).orderBy('seq').execute()).map(
      ({ seq, type }) => `${seq} ${type}`,
    )

  test('writes that arrive together share a commit, and one that fails leaves no trace and no gap', async () => {
    const effects: string[] = []
    const write = (type: string, fault?: 'throw' | 'sql') =>
      store.write(async (tx) => {
        tx.log({ type, actor: 'test' })
        tx.putMark('last', type)
        tx.putSetting(type, true)
        tx.afterCommit(() => effects.push(type))
        if (fault === 'sql') await sql`insert into policies (version) values ('v')`.execute(await tx.sql())
        if (fault) throw new Error('refused')
      })
    const outcomes = await Promise.allSettled([
      write('a'),
      write('b', 'throw'),
      write('c', 'sql'),
      write('d'),
      write('e', 'sql'),
    ])
    expect(outcomes.map(({ status }) => status === 'fulfilled')).toEqual([true, false, false, true, false])
    expect(await types()).toEqual(['1 a', '2 d'])
    expect([effects, [...store.settings.values.keys()], await readMark(store.db, 'last')]).toEqual([
      ['a', 'd'],
      ['a', 'd'],
      'd',
    ])
    expect(store.counts.commits).toBe(1)
  })

  test('two processes never lose each other’s updates', async () => {
    const other = await openStore(database.location)
    const count = (on: Store) =>
      on.write(async (tx) => tx.putMark('count', ((await tx.getMark<number>('count')) ?? 0) + 1))
    for (let round = 0; round < 20; round++) await Promise.all([count(store), count(other), count(store)])
    await other.close()
    expect(await readMark(store.db, 'count')).toBe(60)
  })

  test('every commit is flushed', async () => {
    const ask = kind.name === 'sqlite' ? sql`pragma synchronous` : sql`show synchronous_commit`
    const { rows } = await store.write(async (tx) => ask.execute(await tx.sql()))
    expect(Object.values(rows[0] as object)).toEqual([kind.name === 'sqlite' ? 2 : 'on'])
  })

  test('the database refuses to change or drop an entry, and lets its content be erased', async () => {
    await store.write((tx) => tx.log({ type: 'a', actor: 'test', content: { text: 'private' } }))
    const run = (statement: string) => store.write(async (tx) => sql.raw(statement).execute(await tx.sql()))
    for (const statement of [
      "update entries set actor = 'x'",
      "update entries set content = '{}'",
      'delete from entries',
    ]) {
      await expect(run(statement)).rejects.toThrow(/only grows/)
    }
    await expect(run("update external_action set status = 'executed'")).rejects.toThrow(/view/)
    await run('update entries set content = null, salt = null')
    expect(await types()).toEqual(['1 a'])
  })

  test('a database of a newer format is refused', async () => {
    await store.write(async (tx) => sql`insert into format values (99)`.execute(await tx.sql()))
    await expect(openStore(database.location)).rejects.toThrow(/format 99.*Upgrade/)
  })

  test('a limit’s total is exact as shares come, go and leave the window', async () => {
    const share = (amount: number, at: number) => ({ bucket: 'b', amount, at })
    const total = (since: number) => store.write((tx) => totalWith(tx, 'b', since, 0))
    await store.write(async (tx) => {
      await addShare(tx, '1', share(0.1, 10))
      await addShare(tx, '2', share(1e300, 20))
      await addShare(tx, '3', share(0.2, 30))
      await removeShare(tx, '2', share(1e300, 20))
    })
    expect([await total(0), await total(10), await total(30), await total(5)]).toEqual([0.3, 0.2, 0, 0.3])
    expect(await total(15)).toBe(0.2)
    await store.write((tx) => removeShare(tx, '1', share(0.1, 10)))
    expect([await total(15), await total(0)]).toEqual([0.2, 0.2])
  })

  if (kind.name === 'sqlite') return

  test('a batch that waited for the lock takes its time from after the wait', async () => {
    const other = await openStore(database.location)
    let waiting: Promise<number>
    const releasedAt = await other.write(async () => {
      waiting = store.write((tx) => tx.now)
      await sleep(300)
      return other.now()
    })
    expect(await waiting).toBeGreaterThan(releasedAt - 100)
    await other.close()
  })

  test('look-ups never scan a table, however small it was when they were planned', async () => {
    const marks = Array.from({ length: 20 }, (_, index) => `absent-${index}`)
    const scans = async (tx) =>
      (await sql`select pg_stat_get_xact_numscans('marks'::regclass) as n`.execute(await tx.sql())).rows[0].n
    await store.write(async (tx) => sql`analyze marks`.execute(await tx.sql()))
    const counted = await store.write(
      async (tx) => {
        const before = await scans(tx)
        await tx.getMark('absent')
        return (await scans(tx)) - before
      },
      { marks },
    )
    expect(counted).toBe(0)
  })
})

test.runIf(databases.length > 1)(
  'nodes that start together on an empty PostgreSQL database migrate it once',
  async () => {
    const database = await (databases[1] as (typeof databases)[0]).create()
    const stores = await Promise.all([1, 2, 3, 4].map(() => openStore(database.location)))
    expect(await stores[0]?.db.selectFrom('head').selectAll().execute()).toHaveLength(1)
    await Promise.all(stores.map((store) => store.close()))
    await database.drop()
  },
)
