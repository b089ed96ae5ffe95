import { copyFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { sealLog } from '../../src/gateway/audit/seal.ts'
import { openRecords } from '../../src/records.ts'
import { readSeal } from '../../src/store/audit/seal.ts'
import { databases, sqlite } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { download, fill, linesOf, save, tamper, verify } from './evidence.ts'

async function start(on = sqlite) {
  const gateway = await TestGateway.start({}, { on })
  onTestFinished(() => gateway.stop())
  return gateway
}

const refusal = async (gateway) => {
  const { status, body } = await gateway.get('audrey', '/v1/audit/checkpoint')
  expect(status).toBe(503)
  return body.detail
}

describe.each(databases)('on $name', (on) => {
  test('the sealer signs by itself, with a private key that is not in the database', async () => {
    const gateway = await start(on)
    await fill(gateway, 9000)
    const { store } = gateway.gateway
    await expect
      .poll(async () => (await readSeal(store.db)).note?.split('\n')[1])
      .toBe(String(store.feed.seq))
    expect(statSync(join(gateway.folder, 'audit.key')).mode & 0o077).toBe(0)
    expect(verify(await download(gateway))).toMatchObject({ covered: store.feed.seq, uncovered: 0 })
  })

  test('racing appends and signers leave one log that every checkpoint fits', async () => {
    const gateway = await start(on)
    // Two connections of one process would block each other on SQLite; the commands are other processes there.
    const other = on === sqlite ? gateway.gateway : await openRecords(gateway.file)
    const notes = await Promise.all(
      [gateway.gateway, other, gateway.gateway, other, 'command'].map(async (signer) => {
        const signed = []
        for (let round = 0; round < (signer === 'command' ? 2 : 12); round++) {
          await fill(gateway, 37)
          signed.push(
            signer === 'command'
              ? (await gateway.cli(['audit', 'checkpoint'])).stdout
              : (await sealLog(signer)).note,
          )
        }
        return signed
      }),
    )
    if (on !== sqlite) await other.store.close()
    expect(verify(await download(gateway), ...notes.flat()).covered).toBeGreaterThan(50 * 37)
    expect(gateway.log.join('')).not.toContain('failed')
  })

  test('a row changed after sealing is named by the verifier', async () => {
    const gateway = await start(on)
    await download(gateway)
    await tamper(gateway, "update entries set actor = 'omar' where seq = 3")
    const evidence = await download(gateway)
    expect(() => verify(evidence)).toThrow(/^Entry 3 was changed/)
  })

  test('content removed behind the back of the gateway fails verification', async () => {
    const gateway = await start(on)
    await fill(gateway, 1)
    await tamper(gateway, "update entries set salt = null, content = null where type = 'test.noted'")
    const evidence = await download(gateway)
    expect(() => verify(evidence)).toThrow(/has lost its content/)
  })

  test('a history that was rewritten and hashed again is never signed', async () => {
    const gateway = await start(on)
    await download(gateway)
    await tamper(
      gateway,
      "update entries set actor = 'omar' where seq = 3",
      'delete from audit_tiles',
      'update audit_seal set hashed = 0, note = null',
    )
    expect(await refusal(gateway)).toMatch(/are not those that were signed/)
    expect((await readSeal(gateway.gateway.store.db)).note).toBeNull()
  })

  test("forged hashes are refused by the database's own checkpoint, on a machine that remembers none", async () => {
    const gateway = await start(on)
    await download(gateway)
    await tamper(
      gateway,
      "update entries set actor = 'omar' where seq = 3",
      'delete from audit_tiles',
      'update audit_seal set hashed = 0',
    )
    rmSync(join(gateway.folder, 'audit.signed'), { recursive: true })
    expect(await refusal(gateway)).toMatch(/are not those that were signed/)
  })
})

test('a restored backup is not signed until the break is recorded, and the gate works meanwhile', async () => {
  const gateway = await start()
  const backup = join(gateway.folder, 'backup.db')
  await gateway.gateway.store.database.backup(backup)
  await fill(gateway, 5, 'lost')
  const before = await download(gateway)
  await gateway.node.stop()
  copyFileSync(backup, gateway.config.database)
  await gateway.serve()
  expect(await refusal(gateway)).toMatch(/were signed.*yesonce audit restart/)
  await fill(gateway, 20, 'new')
  expect(await refusal(gateway)).toMatch(/are not those that were signed/)
  await expect.poll(() => gateway.log.join('')).toContain('The audit sealer failed')

  const restarted = await gateway.cli(['audit', 'restart', '--reason', 'Restored after a disk failure'])
  const after = await download(gateway)
  expect(restarted.stdout).toBe(after.key)
  expect(() => verify({ ...after, key: before.key })).toThrow(/the key is for/)
  expect(JSON.parse(linesOf(after.log).at(-1))).toMatchObject({
    type: 'audit.restarted',
    previous_size: linesOf(before.log).length,
    previous_root: before.note.split('\n')[2],
  })
  const files = [
    save(gateway, after.log),
    '--checkpoint',
    save(gateway, after.note),
    '--key',
    save(gateway, after.key),
  ]
  expect((await gateway.cli(['audit', 'verify', ...files])).stdout).toMatch(
    /Warning: entry \d+ restarts the log/,
  )
})

test('a missing, foreign or damaged key is reported, and never replaced', async () => {
  const [gateway, stranger] = [await start(), await start()]
  await Promise.all([download(gateway), download(stranger)])
  const file = join(gateway.folder, 'audit.key')
  const pem = readFileSync(file)
  const replace = (text) => {
    rmSync(file, { force: true })
    if (text) writeFileSync(file, text)
    return refusal(gateway)
  }
  expect(await replace(undefined)).toMatch(/its key is not at/)
  expect(await replace(readFileSync(join(stranger.folder, 'audit.key')))).toMatch(/same key file/)
  expect(await replace('hello')).toMatch(/not an unencrypted Ed25519/)
  rmSync(file)
  writeFileSync(file, pem)
  expect(verify(await download(gateway)).uncovered).toBe(0)
})

test('a gateway that stops leaves nothing unsealed', async () => {
  const gateway = await start()
  await fill(gateway, 1)
  await gateway.node.stop()
  const { store } = await openRecords(gateway.file)
  expect((await readSeal(store.db)).note.split('\n')[1]).toBe(String(store.feed.seq))
  await store.close()
})

test('a new database beside an old key is a new log', async () => {
  const gateway = await start()
  const before = await download(gateway)
  await gateway.node.stop()
  mkdirSync(join(gateway.folder, 'new'))
  writeFileSync(gateway.file, 'database: new/yesonce.db\n')
  const { code, stdout } = await gateway.cli(['audit', 'checkpoint'])
  expect([code, stdout.split('\n')[1]]).toEqual([0, '0'])
  expect(stdout.split('\n')[0]).not.toBe(before.note.split('\n')[0])
})
