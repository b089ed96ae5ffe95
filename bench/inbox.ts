// Times the lists and a card with 100 waiting and 100 past actions, and with 100,000 and a million in 100,000 runs.
// Usage: npx tsx bench/inbox.ts [sqlite|postgres]. PostgreSQL needs YESONCE_TEST_POSTGRES.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { sql } from 'kysely'
import { pino } from 'pino'
import type { ActionView } from '../src/contract/actions.ts'
import type { Card } from '../src/contract/inbox/card.ts'
import type { Gateway } from '../src/gateway/gateway.ts'
import { createToken } from '../src/identity/tokens.ts'
import { serve } from '../src/serve.ts'
import { type DatabaseKind, databases } from '../test/support/databases.ts'
import { startUpstream } from '../test/support/upstream.ts'
import { processorTime } from './processor-time.ts'

const REAL = 100
const WAITING = 100_000
const PAST = 1_000_000
const PER_RUN = 10
const ROUNDS = 300
const COPIES_PER_WRITE = 50_000
const MOST_RATIO = 2

const upstream = await startUpstream()
const tool = { http: { method: 'POST', url: upstream.origin }, reason: 'For the benchmark.' }
const payment = { supplier: 'Acme', iban: 'DE89370400440532013000', amount: 100 }

/** An auditor who approves, an approver, and someone who sees nothing. */
type Reader = 'ines' | 'omar' | 'dana'

interface Sample {
  read(who: Reader, path: string): Promise<unknown>
  cards: string[]
  close(): Promise<void>
}

/** Copies a real action with its audience, entry and history. Negative `seq`s keep the copies out of the log's way. */
async function multiply(
  { store }: Gateway,
  id: string,
  first: number,
  count: number,
  inRuns = false,
): Promise<void> {
  const run = inRuns ? sql`'copy-' || cast(n / ${sql.lit(PER_RUN)} as text)` : sql`null`
  const copy = sql`'act_00' || cast(1000000000 + n as text)`
  for (let done = 0; done < count; done += COPIES_PER_WRITE) {
    const [from, to] = [first + done, first + Math.min(count, done + COPIES_PER_WRITE)].map((n) => sql.lit(n))
    const numbers = sql`with recursive numbers (n) as (select ${from} union all select n + 1 from numbers where n + 1 < ${to})`
    await store.write(async (tx) => {
      const db = await tx.sql()
      for (const insert of [
        sql`actions (id, status, agent, tool, run_id, approval, drill, created_at, due_at, settled_at, doc, result)
          ${numbers} select ${copy}, status, agent, tool, ${run}, approval, drill, created_at, due_at + n, settled_at,
          replace(doc, id, ${copy}), result from actions cross join numbers where id = ${id}`,
        sql`audience (label, action_id, pending_until)
          ${numbers} select label, ${copy}, pending_until + n from audience cross join numbers
          where label = 'role:finance' and action_id = ${id}`,
        sql`entries (seq, at, type, actor, action_id, facts)
          ${numbers} select -n, at, type, actor, ${copy}, '{}' from entries cross join numbers
          where action_id = ${id} and type = 'action.requested'`,
        sql`history (key, seq, action_id, at, amount, currency, account, recipient)
          ${numbers} select key, -n, ${copy}, at, amount, currency, account, recipient from history cross join numbers
          where action_id = ${id}`,
        sql`runs (key, agent, created_at, doc)
          ${numbers} select 'bot/' || ${run}, agent, n, replace(replace(doc, 'run-0', ${run}), cast(created_at as text), cast(n as text))
          from runs cross join numbers where key = 'bot/run-0' and ${run} is not null and n % ${sql.lit(PER_RUN)} = 0`,
      ]) {
        await sql`insert into ${insert}`.execute(db)
      }
    })
  }
}

async function prepare(kind: DatabaseKind, isLarge: boolean): Promise<Sample> {
  const database = await kind.create()
  const folder = mkdtempSync(join(tmpdir(), 'yesonce-bench-'))
  const file = join(folder, 'yesonce.yaml')
  const config = {
    listen: '127.0.0.1:0',
    database: database.location,
    people: { ines: { roles: ['finance', 'auditor'] }, omar: { roles: ['finance'] }, dana: {} },
    agents: { bot: { owner: 'ines', tools: ['*'] } },
    tools: {
      read: { ...tool, approval: 'none', untrusted: true },
      pay: { ...tool, approval: 'before_call', approvers: { role: 'finance' }, expires_in: '1d' },
    },
  }
  writeFileSync(file, JSON.stringify(config))
  const node = await serve(file, { log: pino({ level: 'error' }) })
  const tokens = {
    bot: await createToken(node.gateway, 'bot'),
    ines: await createToken(node.gateway, 'ines'),
    omar: await createToken(node.gateway, 'omar'),
    dana: await createToken(node.gateway, 'dana'),
  }
  async function send<Body = ActionView>(
    who: keyof typeof tokens,
    path: string,
    body?: object,
  ): Promise<Body> {
    const response = await fetch(`http://127.0.0.1:${node.address.port}${path}`, {
      method: body ? 'POST' : 'GET',
      headers: {
        authorization: `Bearer ${tokens[who]}`,
        'content-type': 'application/json',
        ...(isSeeding && { connection: 'close' }),
      },
      body: body ? JSON.stringify(body) : null,
    })
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`)
    return (await response.json()) as Body
  }

  // Copying blocks this process for longer than an idle connection lives.
  let isSeeding = true
  let past = ''
  const cards: string[] = []
  for (let n = 0; n < REAL; n++) {
    const { action_id, digest } = await send('bot', '/v1/actions', {
      tool: 'pay',
      arguments: { ...payment, n },
    })
    past = (await send('ines', `/v1/actions/${action_id}/decisions?wait=30`, { type: 'approve', digest }))
      .action_id
    await send('bot', '/v1/actions', { tool: 'read', arguments: {}, run_id: `run-${n}` })
    const odd = { tool: 'pay', arguments: { ...payment, amount: 9000 }, run_id: `run-${n}` }
    cards.push((await send('bot', '/v1/actions', odd)).action_id)
  }
  for (const id of cards) await send('ines', `/v1/actions/${id}/card`)
  if (isLarge) {
    const plain = await send('bot', '/v1/actions', { tool: 'pay', arguments: payment })
    await multiply(node.gateway, plain.action_id, 1, WAITING - REAL)
    await multiply(node.gateway, past, WAITING, PAST - REAL, true)
    // PostgreSQL would do this by itself within a minute.
    if (kind.name === 'postgres')
      await node.gateway.store.write(async (tx) => sql`analyze`.execute(await tx.sql()))
  }
  const { flags, tainted } = await send<Card>('ines', `/v1/actions/${cards[0]}/card`)
  if (!tainted || flags[0]?.kind !== 'unusual_amount')
    throw new Error('The card does not use the run and the history')
  isSeeding = false
  return {
    read: send,
    cards,
    async close() {
      await node.stop()
      await database.drop()
      rmSync(folder, { recursive: true })
    },
  }
}

const PAGES: Record<string, (card: string) => [Reader, string]> = {
  list: () => ['ines', '/v1/inbox'],
  'list, all': () => ['ines', '/v1/inbox?scope=all'],
  'list, by tool': () => ['ines', '/v1/inbox?tool=pay'],
  card: (card) => ['ines', `/v1/actions/${card}/card`],
  'runs, for an auditor': () => ['ines', '/v1/runs'],
  'runs, for an approver': () => ['omar', '/v1/runs'],
}

/** These find nothing, so they take longer with more to look at. What counts is that they give way to the gate. */
const SEARCHES: Record<string, [Reader, string]> = {
  'list, by a tool with nothing waiting': ['ines', '/v1/inbox?tool=read'],
  'list, by an agent with nothing waiting': ['ines', '/v1/inbox?scope=all&agent=idle'],
  'runs, for someone who sees none': ['dana', '/v1/runs'],
}

const median = (times: number[]): number => times.sort((a, b) => a - b)[times.length >> 1] as number

for (const kind of databases.filter(({ name }) => name === (process.argv[2] ?? name))) {
  const large = await prepare(kind, true)
  const samples = [await prepare(kind, false), large]
  for (const [name, pageOf] of Object.entries(PAGES)) {
    const times = samples.map((): number[] => [])
    // Taking turns spreads the machine's other work over both.
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, { read, cards }] of samples.entries()) {
        const start = performance.now()
        await read(...pageOf(cards[round % REAL] as string))
        times[index]?.push(performance.now() - start)
      }
    }
    const [few = 0, many = 0] = times.map(median)
    console.log(
      `${kind.name}, ${name}: median ${few.toFixed(2)} ms small, ${many.toFixed(2)} ms large, ${(many / few).toFixed(2)}x`,
    )
    if (many > MOST_RATIO * few) process.exitCode = 1
  }
  // PostgreSQL works in a process of its own.
  for (const [name, search] of kind.name === 'sqlite' ? Object.entries(SEARCHES) : []) {
    const times = []
    for (let round = 0; round < 11; round++) times.push(await processorTime(() => large.read(...search)))
    const [total, turn] = [times.map((each) => each.total), times.map((each) => each.longestTurn)].map(median)
    console.log(
      `${kind.name}, ${name}: ${total?.toFixed(0)} ms of processor time, at most ${turn?.toFixed(1)} ms at a time`,
    )
  }
  for (const sample of samples) await sample.close()
}
upstream.stop()
