import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { demoScenario } from '../../demo/month.ts'
import { loadSimulation } from '../../src/oversight/simulation/load.ts'
import { databases } from '../support/databases.ts'
import type { TestGateway } from '../support/gateway.ts'
import { reportOf, startSimulated } from './office.ts'

const DAY = 86_400_000
/** A recent Thursday noon. Weekends are quieter, so a seed gives the same history only from the same weekday. */
const END = (Math.floor(Date.now() / (7 * DAY)) * 7 - 6.5) * DAY

/** The report reads actions' documents. These queries read the audit log alone. */
describe.each(databases)(
  'each measure equals an SQL query over the log, on $name',
  { timeout: 180_000 },
  (on) => {
    const scenario = {
      ...demoScenario(END),
      seed: 77,
      days: 14,
      drillRate: 0.1,
      secondReviewRate: 0.3,
    }
    const [since, until] = [END - 11 * DAY, END - 2 * DAY]
    let gateway: TestGateway
    let report: Awaited<ReturnType<typeof reportOf>>
    beforeAll(async () => {
      gateway = await startSimulated(scenario, on)
      report = await reportOf(
        gateway,
        'audrey',
        `?since=${new Date(since).toISOString()}&until=${new Date(until).toISOString()}`,
      )
    }, 180_000)
    afterAll(() => gateway.stop())

    const fact = (name: string) =>
      on.name === 'sqlite' ? `(facts ->> '${name}')` : `(facts::json ->> '${name}')`
    const has = (type: string) =>
      `exists (select 1 from entries e where e.action_id = r.action_id and e.type = '${type}')`
    const views = `with
    every_request as (select action_id, at, actor as agent, ${fact('tool')} as tool, ${fact('verdict')} as verdict,
        ${fact('drill')} is not null as drill, ${fact('tool')} || ' default' as rule, 'all' as everything
      from entries where type = 'action.requested' and at >= ${since} and at < ${until}),
    request as (select * from every_request where not drill),
    decision as (select r.*, d.actor as reviewer, d.type, d.at - r.at as to_decide, d.at - o.at as reading
      from request r join entries d on d.action_id = r.action_id
        and d.type in ('action.approved', 'action.edited', 'action.rejected')
      left join entries o on o.action_id = r.action_id and o.type = 'card.opened' and o.actor = d.actor)`
    const query = async (text: string) =>
      (await gateway.gateway.store.database.reader.query(`${views} ${text}`)).rows
    const counted = (condition: string) => `cast(sum(case when ${condition} then 1 else 0 end) as integer)`

    async function percentiles(group: string, column: string, percent: number) {
      const rows = await query(`select name, value from (
        select ${group} as name, ${column} as value, row_number() over (partition by ${group} order by ${column}) as place,
          count(*) over (partition by ${group}) as size from decision where ${column} is not null) ranked
      where place = (size * ${percent} + 99) / 100`)
      const seconds = new Map(
        rows.map(({ name, value }) => [name, Number(Number(value).toPrecision(3)) / 1000]),
      )
      return (name: string) => seconds.get(name) ?? null
    }

    test.each([
      ['everything', () => [{ name: 'all', ...report.overall }]],
      ['tool', () => report.tools],
      ['rule', () => report.rules],
      ['agent', () => report.agents],
    ])('by %s', async (group, reported) => {
      const rows =
        await query(`select ${group} as name, count(*) as calls, ${counted("verdict = 'none'")} as unasked,
      ${counted("verdict = 'before_call'")} as asked, ${counted(has('action.approved'))} as approved,
      ${counted(has('action.edited'))} as edited, ${counted(has('action.rejected'))} as rejected,
      ${counted(has('action.expired'))} as expired, ${counted(has('incident.flagged'))} as incidents,
      ${counted(has('second_review.agreed'))} as agreed, ${counted(has('second_review.disagreed'))} as disagreed
      from request r group by ${group}`)
      const median = await percentiles(group, 'to_decide', 50)
      const p90 = await percentiles(group, 'to_decide', 90)
      const reading = await percentiles(group, 'reading', 50)
      expect(reported()).toHaveLength(rows.length)
      for (const { agreed, disagreed, ...row } of rows) {
        const share = (part) => (row.asked === 0 ? null : part / row.asked)
        expect(reported().find(({ name }) => name === row.name)).toMatchObject({
          ...row,
          approval_rate: share(row.approved),
          edit_rate: share(row.edited),
          rejection_rate: share(row.rejected),
          expiry_rate: share(row.expired),
          median_seconds: median(row.name),
          p90_seconds: p90(row.name),
          median_reading_seconds: reading(row.name),
          second_reviews: { answered: agreed + disagreed, disagreed },
        })
      }
      for (const ending of ['approved', 'edited', 'rejected', 'expired'])
        expect(report.overall[ending]).toBeGreaterThan(0)
    })

    test('by reviewer', async () => {
      const rows =
        await query(`select reviewer as name, count(*) as decisions, ${counted("type = 'action.approved'")} as approved,
      ${counted("type = 'action.edited'")} as edited, ${counted("type = 'action.rejected'")} as rejected
      from decision group by reviewer order by reviewer`)
      const median = await percentiles('reviewer', 'to_decide', 50)
      const reading = await percentiles('reviewer', 'reading', 50)
      expect(rows).toHaveLength(5)
      expect(report.reviewers).toMatchObject(
        rows.map((row) => ({
          ...row,
          approval_rate: row.approved / row.decisions,
          median_seconds: median(row.name),
          median_reading_seconds: reading(row.name),
        })),
      )
    })

    test('by day, and for drills', async () => {
      const days = await query(`select count(*) as calls, ${counted(has('action.expired'))} as expired
      from request r group by at / ${DAY} order by at / ${DAY}`)
      expect(report.days).toMatchObject(days)
      const [drills] =
        await query(`select ${counted(has('drill.caught'))} as caught, ${counted(has('drill.missed'))} as missed,
      ${counted(has('action.expired'))} as unanswered from every_request r where drill`)
      expect(Math.min(drills.caught, drills.missed)).toBeGreaterThan(0)
      expect(report.drills).toMatchObject(drills)
    })

    test('simulated history says so, in the report and in every entry, and the log verifies', async () => {
      expect(report.simulated).toBe(true)
      const entries = await gateway.entries()
      expect(entries[0].type).toBe('simulation.loaded')
      expect(entries.filter(({ action_id, facts }) => action_id && !JSON.parse(facts).simulated)).toEqual([])
      const { action_id } = entries.find(({ type }) => type === 'second_review.agreed')
      expect((await gateway.get('audrey', `/v1/actions/${action_id}/record`)).status).toBe(200)
    })

    test('a simulation never loads into a database that has been used', async () => {
      const before = (await gateway.entries()).length
      await expect(loadSimulation(gateway.file, scenario)).rejects.toThrow('only into an empty one')
      expect(await gateway.entries()).toHaveLength(before)
    })
  },
)
