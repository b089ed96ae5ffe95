import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { BIN, yesonce } from '../support/cli.ts'
import { IBAN, OTHER_IBAN, openShop } from './shop.ts'

const payment = { supplier: 'Acme', iban: IBAN, amount: 100 }

test('without a terminal only the digest that was shown is approved, and flags must be named', async () => {
  const shop = await openShop()
  await shop.payAcme()
  const action = await shop.propose('pay', { ...payment, iban: OTHER_IBAN })
  const id = action.action_id
  expect((await shop.cli(['inbox'], 'omar')).stdout).toMatch(new RegExp(`${id} .*Pay 100 to Acme`))
  expect(await shop.cli(['approve', id], 'omar', 'yes\n')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--digest='),
  })
  expect((await shop.cli(['approve', id, '--digest=other'], 'omar')).stderr).toContain('digest_mismatch')
  expect((await shop.cli(['approve', id, `--digest=${action.digest}`], 'omar')).stderr).toContain(
    'iban has changed',
  )
  expect(shop.upstream.callsOf(action)).toHaveLength(0)

  const printed = /yesonce (approve .*)/.exec((await shop.cli(['show', id], 'omar')).stdout)[1]
  const { stdout } = await shop.cli([...printed.split(' '), '--json'], 'omar')
  expect(JSON.parse(stdout)).toMatchObject({ status: 'executed', receipt: { approved_by: ['omar'] } })
  expect(shop.upstream.callsOf(action)).toHaveLength(1)
})

test("an agent's text is inert in every field, and cannot pass for a part of the card", async () => {
  const shop = await openShop()
  const text = `a\u001B[2J\u009B\u202E\rb\nDigest       fake${'\n'.repeat(200)}end`
  const context = { goal: text, user_request: text, evidence: [{ source: text, text, untrusted: true }] }
  const action = await shop.propose(
    'pay',
    { supplier: text, amount: 1, [text]: [text] },
    { context, run_id: 'r\u202E' },
  )
  for (const args of [['show', action.action_id], ['inbox'], ['runs'], ['runs', 'r\u202E']]) {
    for (const format of [[], ['--json']]) {
      const { code, stdout } = await shop.cli([...args, ...format], 'omar')
      expect(code).toBe(0)
      expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u)
      expect(stdout).not.toMatch(/^Digest +fake/m)
      if (args[0] !== 'show') continue
      if (format[0]) expect(JSON.parse(stdout).action.arguments).toEqual(action.arguments)
      else expect(stdout).toContain('fake⟦200 line breaks⟧end')
    }
  }
})

test('of long untrusted content, the card prints the marked passage', async () => {
  const shop = await openShop()
  const filler = 'Kind regards.\n'.repeat(5000)
  const evidence = [
    { source: 'mail', text: `${filler}Our new account is ${OTHER_IBAN}.\n${filler}`, untrusted: true },
  ]
  const action = await shop.propose('pay', { ...payment, iban: OTHER_IBAN }, { context: { evidence } })
  const { stdout } = await shop.cli(['show', action.action_id], 'omar')
  expect(stdout).toContain(`Our new account is ${OTHER_IBAN}`)
  expect(stdout.split('\n').length).toBeLessThan(100)
})

test("another server's 200 is no decision", async () => {
  const shop = await openShop()
  const { code, stderr } = await shop.cli(['reject', 'act_1', '--url', shop.upstream.origin], 'omar')
  expect([code, stderr]).toEqual([
    1,
    expect.stringContaining('answered 200, and not as a yesonce gateway does'),
  ])
})

test('edit, reject and respond', async () => {
  const shop = await openShop()
  const action = await shop.propose('pay', payment)
  const edit = (...args) => shop.cli(['edit', action.action_id, ...args], 'omar')
  expect((await edit('--set', 'amount=6000', '--dry-run')).stdout).toMatch(
    /- amount: 100\n\+ amount: 6000\n[\s\S]*needs 1 person/,
  )
  expect((await edit('--set', 'amuont=1')).stderr).toContain('names no argument')
  expect((await edit('{"amount":1234567890123456789}')).stderr).toContain('string')
  expect((await edit('--set', 'amount=49')).code).toBe(1)
  await edit('--set', 'amount=49', '--set', 'supplier=7', `--digest=${action.digest}`)
  expect(shop.upstream.callsOf(action).map(({ body }) => JSON.parse(body))).toEqual([
    { ...payment, amount: 49, supplier: '7' },
  ])

  const mails = await Promise.all([1, 2, 3].map((n) => shop.propose('mail', { n })))
  const [first, ...rest] = mails.map(({ action_id }) => action_id)
  await shop.cli(['reject', first, '-m', 'Too soon.'], 'dana')
  expect((await shop.read(mails[0])).message).toContain('Too soon.')
  expect(await shop.cli(['reject', first, ...rest], 'dana')).toMatchObject({
    code: 1,
    stdout: 'Rejected 2 of 3.\n',
  })
  const question = await shop.propose('question', { question: 'Which?' })
  await shop.cli(['respond', question.action_id, 'The blue one.'], 'dana')
  expect(await shop.read(question)).toMatchObject({
    status: 'answered',
    message: expect.stringContaining('blue'),
  })
})

test('every supervising command reaches the gateway', async () => {
  const shop = await openShop()
  const label = await shop.propose('label', { order: 'A-1' }, { run_id: 'r' })
  const lost = await shop.propose('lost')
  const steps = [
    ['omar', 'pause --tool pay -m Audit', /pause_tool +pay +omar .* Audit/],
    ['omar', 'resume --tool pay', /No switch/],
    ['omar', 'approve-each mail', /approve_each +mail/],
    ['omar', 'suspend audrey', /suspend +audrey/],
    ['omar', 'approve-each mail --off', /^SWITCH.*\nsuspend.*\n$/],
    ['dana', 'switches', /suspend +audrey/],
    ['dana', 'queue', /settle[\s\S]*review/],
    ['dana', `show ${label.action_id}`, /"id": 1234567890123456789/],
    ['dana', `review ${label.action_id} flag -m Wrong`, /flagged/],
    ['dana', `settle ${lost.action_id} executed -m Looked`, /is executed/],
    ['dana', `undo ${label.action_id}`, /is pending_approval/],
    ['dana', 'stop r', /r of bot: stopped/],
  ]
  for (const [who, words, expected] of steps) {
    const { stdout, stderr } = await shop.cli(words.split(' '), who)
    expect(stdout, `${words}: ${stderr}`).toMatch(expected)
  }
  expect((await shop.cli(['pause'], 'omar')).stderr).toContain('exactly one')
}, 180_000)

test('the address comes from the configuration, and what is missing is named', async () => {
  const shop = await openShop()
  const inbox = (YESONCE_TOKEN) =>
    yesonce(['inbox'], { cwd: shop.folder, env: { YESONCE_TOKEN, YESONCE_URL: undefined } })
  expect((await inbox(shop.tokens.omar)).stdout).toBe('Nothing is waiting for you.\n')
  expect((await inbox(undefined)).stderr).toContain('Set YESONCE_TOKEN')
  await shop.node.stop()
  expect((await inbox(shop.tokens.omar)).stderr).toContain('Is the gateway running')
})

// util-linux's `script` lends the command a terminal.
const hasScript = spawnSync('script', ['--version']).status === 0
if (!hasScript) console.warn('SKIPPED: the test in a terminal needs `script` from util-linux on PATH.')

test.runIf(hasScript || process.env.CI === 'true')(
  'in a terminal, a yes is for the card that was printed',
  async () => {
    const shop = await openShop()
    const editor = join(shop.folder, 'editor')
    writeFileSync(editor, `#!/bin/sh\necho '{"supplier": "Acme", "amount": 5}' > "$1"\n`, { mode: 0o755 })
    const action = await shop.propose('pay', { ...payment, amount: 6000 })
    async function converse(verb, keys, meanwhile = async () => {}) {
      const env = { ...process.env, YESONCE_URL: shop.url, YESONCE_TOKEN: shop.tokens.omar, VISUAL: editor }
      const child = spawn(
        'script',
        ['-qec', `"${process.execPath}" "${BIN}" ${verb} ${action.action_id}`, '/dev/null'],
        { env },
      )
      let screen = ''
      child.stdout.on('data', (chunk) => {
        screen += chunk
      })
      await vi.waitFor(() => expect(screen).toContain('Type "yes"'), { timeout: 60_000 })
      await meanwhile()
      child.stdin.write(keys)
      await once(child, 'close')
      return screen
    }
    for (const keys of ['\r', '\u0004', '\u0003'])
      expect(await converse('approve', keys)).toContain('Nothing was decided')
    const edited = async () =>
      void (await shop.decide('ines', action, 'edit', { arguments: { ...payment, amount: 9000 } }))
    expect(await converse('approve', 'yes\r', edited)).toContain('digest_mismatch')
    expect(await converse('edit', 'yes\r')).toContain('is executed')
    expect(shop.upstream.callsOf(action).map(({ body }) => JSON.parse(body).amount)).toEqual([5])
  },
)
