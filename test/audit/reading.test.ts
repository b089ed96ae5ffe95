import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse, stringify } from 'lossless-json'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { parseVerifierKey } from '../../src/audit/checkpoint.ts'
import { verifyRecord } from '../../src/audit/record.ts'
import type { ActionView } from '../../src/contract/actions.ts'
import { entryPageSchema, recordSchema } from '../../src/contract/audit.ts'
import { yesonce } from '../support/cli.ts'
import { databases } from '../support/databases.ts'
import { post, TestGateway } from '../support/gateway.ts'
import { startUpstream } from '../support/upstream.ts'
import { download, fill, linesOf, save, verify } from './evidence.ts'

const IBAN = 'XX00TEST1234567890'
const LONG = '1234567890123456789'
const DAY = 86_400_000

describe.each(databases)('on $name', (on) => {
  let gateway: TestGateway
  let upstream: Awaited<ReturnType<typeof startUpstream>>
  let paid: ActionView
  let refused: ActionView
  let waiting: ActionView
  let evidence: Awaited<ReturnType<typeof download>>

  beforeAll(async () => {
    upstream = await startUpstream({
      '/pay': (response, { body }) => response.end(`{\r\n"id": ${LONG},\n"echo": ${body}}`),
    })
    const tools = {
      pay: post(`${upstream.origin}/pay`, 'before_call', {
        redact: ['iban'],
        approvers: { role: 'finance' },
      }),
      look: post(`${upstream.origin}/look`, 'none'),
      drop: post(`${upstream.origin}/drop`, 'deny'),
    }
    gateway = await TestGateway.start({ tools }, { on })
    const context = { evidence: [{ source: 'mail', text: `Zoë\u2028\0 wants 100% on ${IBAN}` }] }
    paid = await gateway.propose('pay', { iban: IBAN, amount: 9 }, { context, run_id: '=1+1' })
    await gateway.decide('ines', paid, 'edit', {
      arguments: { iban: IBAN, amount: 8 },
      message: `Checked ${IBAN}`,
    })
    await gateway.settled(paid)
    refused = await gateway.propose('pay', { amount: 5 })
    await gateway.decide('omar', refused, 'reject', { message: 'No, "twice",\nsorry' })
    await gateway.propose('drop')
    await fill(gateway, 1200)
    gateway.ahead = 3 * DAY
    for (let index = 0; index < 12; index++) await gateway.propose('look', { index })
    waiting = await gateway.propose('pay', { amount: 1 })
    await gateway.reload((config) => config.people.ines.roles.push('support'))
    evidence = await download(gateway)
  })
  afterAll(() => gateway.stop().then(upstream.stop))

  const checking = () => ['--checkpoint', save(gateway, evidence.note), '--key', save(gateway, evidence.key)]
  const day = (ahead) => new Date(Date.now() + ahead * DAY).toISOString().slice(0, 10)

  test('the export verifies, keeps every digit and holds no redacted value', () => {
    expect(verify(evidence).uncovered).toBe(0)
    expect(evidence.log).toContain(`"id": ${LONG}`)
    expect(evidence.log).not.toContain(IBAN)
    expect(upstream.callsOf(paid)[0].body).toContain(IBAN)
  })

  test('only admins and auditors read any of it', async () => {
    const paths = ['entries', 'checkpoint', 'export'].map((name) => `/v1/audit/${name}`)
    for (const path of [...paths, `/v1/actions/${paid.action_id}/record`]) {
      const answers = await Promise.all(
        [undefined, 'bot', 'ines', 'omar', 'audrey'].map((who) => gateway.get(who, path)),
      )
      expect(answers.map(({ status }) => status)).toEqual([401, 403, 403, 200, 200])
    }
  })

  test("a record has the approver's roles at the time, and verifies only as it was served", async () => {
    const { text, body } = await gateway.get('audrey', `/v1/actions/${paid.action_id}/record`)
    expect(recordSchema.parse(body)).toMatchObject({
      tool: 'pay',
      status: 'executed',
      decisions: [{ type: 'edit', by: 'ines', roles: ['finance'] }],
    })
    const key = parseVerifierKey(evidence.key)
    expect(verifyRecord(text, key)).toHaveLength(4)
    const [first, second] = body.entries
    const changed = (change) => () => verifyRecord(JSON.stringify({ ...body, ...change }), key)
    expect(changed({ status: 'failed' })).toThrow(/summary/)
    expect(changed({ decisions: [] })).toThrow(/summary/)
    expect(changed({ entries: body.entries.slice(0, 2) })).toThrow(/summary/)
    expect(changed({ entries: body.entries.with(1, { ...second, actor: 'omar' }) })).toThrow(/summary/)
    expect(changed({ entries: body.entries.with(1, { ...second, proof: first.proof }) })).toThrow(
      /not in the log/,
    )
    expect((await gateway.get('audrey', '/v1/actions/act_0/record')).status).toBe(404)

    const indented = save(gateway, stringify(parse(text), null, 2))
    const { stdout } = await yesonce(['audit', 'verify', indented, '--key', save(gateway, evidence.key)])
    expect(stdout).toMatch(/^Verified 1 record with 4 entries/)
  })

  test('search filters, pages without gaps, and takes text as text', async () => {
    const search = async (query) => {
      const reply = await gateway.get('audrey', `/v1/audit/entries?${new URLSearchParams(query)}`)
      expect(reply.status, reply.text).toBe(200)
      return entryPageSchema.parse(reply.body)
    }
    const types = async (query) => (await search(query)).entries.map(({ type }) => type)
    expect(await types({ action_id: refused.action_id })).toEqual(['action.rejected', 'action.requested'])
    expect(await types({ type: 'action', actor: 'omar' })).toEqual(['action.rejected'])
    expect(await types({ q: 'no, "TWICE"' })).toEqual(['action.rejected'])
    expect(await types({ q: '%' })).toEqual(['action.requested'])
    expect(await types({ type: 'action.requested', until: day(1) })).toHaveLength(3)
    expect(await types({ type: 'action.requested', since: day(2) })).toHaveLength(13)

    const seen = []
    for (
      let page = await search({ limit: 499 });
      ;
      page = await search({ limit: 499, cursor: page.next_cursor })
    ) {
      seen.push(...page.entries.map(({ seq }) => seq))
      if (page.next_cursor === null) break
    }
    expect(seen).toEqual(
      linesOf(evidence.log)
        .map((_, index) => index + 1)
        .reverse(),
    )
    for (const query of [
      'entries?cursor=x',
      'entries?since=2027-02-02&until=2027-02-01',
      'export?since=2027-01-01',
    ]) {
      expect((await gateway.get('audrey', `/v1/audit/${query}`)).status).toBe(400)
    }
  })

  test('CSV has one inert row a request, whatever its outcome', async () => {
    const { stdout } = await gateway.cli(['audit', 'export', '--format', 'csv'])
    const rows = stdout.trimEnd().split('\r\n')
    expect(rows).toHaveLength(1 + 16)
    expect(rows[0]).toMatch(/^\ufeff"action_id","requested_at"/)
    expect(rows[1]).toMatch(
      /"'=1\+1","pay".*""amount"":9.*""amount"":8.*"edit by ines \(finance\) at .*"ines","executed"/,
    )
    expect(rows[2]).toContain('"omar: No, ""twice"",\nsorry","","rejected"')
    expect(rows[3]).toContain('"denied"')
    expect(rows[16]).toMatch(new RegExp(`^"${waiting.action_id}".*"pending_approval"`))
    expect(stdout).not.toContain(IBAN)
    const { text } = await gateway.get('audrey', `/v1/audit/export?format=csv&until=${day(1)}`)
    expect(text.trimEnd().split('\r\n').slice(1)).toEqual(rows.slice(1, 4))
  })

  test('a sample is the draw that an auditor can repeat on the export, and it verifies', async () => {
    const { stdout, stderr } = await gateway.cli([
      'audit',
      'sample',
      '--since',
      day(2),
      '-n',
      '4',
      '--seed',
      'q1',
    ])
    const rank = (id) => createHash('sha256').update(`q1:${id}`).digest('hex')
    const expected = linesOf(evidence.log)
      .map((line) => JSON.parse(line))
      .filter(({ type, at }) => type === 'action.requested' && at >= day(2))
      .map(({ action_id }) => action_id)
      .sort((a, b) => (rank(a) < rank(b) ? -1 : 1))
    expect(linesOf(stdout).map((line) => JSON.parse(line).action_id)).toEqual(expected.slice(0, 4))
    expect(stderr).toBe('Drew 4 of 13 requests with the seed "q1".\n')
    const verified = await yesonce(['audit', 'verify', '-', '--key', save(gateway, evidence.key)], {
      input: stdout,
    })
    expect(verified.stdout).toMatch(/^Verified 4 records/)
  })

  test('the command verifies a file as Windows saves it, and names the first bad entry', async () => {
    const run = (log) => yesonce(['audit', 'verify', save(gateway, log), ...checking()])
    expect(await run(`\ufeff${evidence.log.replaceAll('\n', '\r\n')}\r\n`)).toMatchObject({ code: 0 })
    const seq = linesOf(evidence.log).findIndex((line) => line.includes('sorry')) + 1
    expect(await run(evidence.log.replace('sorry', 'fine'))).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(`^Entry ${seq} was changed`),
    })
    expect((await run(Buffer.from(evidence.log, 'utf16le'))).stderr).toMatch(/^Entry 1 .* UTF-8/)
    expect((await run('')).stderr).toMatch(/cut short/)
  })

  test("the manual's own verifier agrees", () => {
    const manual = readFileSync(new URL('../../docs/audit.md', import.meta.url), 'utf8')
    const script = join(gateway.folder, 'verify.mjs')
    writeFileSync(script, /```js\n(.*?)```/s.exec(manual)[1])
    const [, checkpoint, , key] = checking()
    const run = (log) =>
      execFileSync(process.execPath, [script, save(gateway, log), checkpoint, key], { stdio: 'pipe' })
    expect(String(run(evidence.log))).toBe(`${linesOf(evidence.log).length} entries verified\n`)
    expect(() => run(evidence.log.replace('"actor":"omar"', '"actor":"dana"'))).toThrow(/root/)
    expect(() => run(evidence.log.replace('sorry', 'fine'))).toThrow(/content/)
  })

  test('the commands work while the gateway is stopped, and prove growth', async () => {
    await fill(gateway, 3)
    await gateway.node.stop()
    const newer = join(gateway.folder, 'newer')
    const { stdout } = await gateway.cli(['audit', 'export', '--checkpoint', newer])
    const [, older, ...key] = checking()
    const grown = await yesonce([
      'audit',
      'verify',
      save(gateway, stdout),
      '--checkpoint',
      newer,
      '--older',
      older,
      ...key,
    ])
    expect(grown.stdout).toMatch(/only grew/)
    expect((await yesonce(['audit', 'verify', save(gateway, stdout), ...checking()])).stdout).toMatch(
      /not verified: the last 3 entries/,
    )
    expect((await gateway.cli(['audit', 'key'])).stdout).toBe(evidence.key)
    expect((await gateway.cli(['audit', 'sample', '--since', 'May'])).stderr).toMatch(/--since takes a date/)
  })
})
