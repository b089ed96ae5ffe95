import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { archiveLog } from '../../src/gateway/audit/archive.ts'
import { openShelf } from '../../src/gateway/audit/shelf.ts'
import { yesonce } from '../support/cli.ts'
import { databases, sqlite } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { hasSeaweedFs, startSeaweedFs } from '../support/seaweedfs.ts'
import { startUpstream } from '../support/upstream.ts'
import { download, fill, save, tamper } from './evidence.ts'

async function start(config, on = sqlite) {
  const gateway = await TestGateway.start(config, { on })
  onTestFinished(() => gateway.stop())
  return gateway
}

/** The archive alone must verify, against every checkpoint in it, and be as long as the log. */
async function expectWhole(gateway, folder) {
  const checkpoints = readdirSync(folder)
    .filter((name) => name.endsWith('.checkpoint'))
    .sort()
    .map((name) => join(folder, name))
  const key = save(gateway, (await download(gateway)).key)
  const result = await yesonce([
    'audit',
    'verify',
    folder,
    '--key',
    key,
    '--checkpoint',
    checkpoints.at(-1),
    '--older',
    ...checkpoints,
  ])
  expect(result.stdout, result.stderr).toContain(
    `Verified ${gateway.gateway.store.feed.seq.toLocaleString('en')} entries`,
  )
}

const forgetProgress = (gateway) => tamper(gateway, 'update audit_seal set archived = 0')
const archived = async (gateway) => (await gateway.get('audrey', '/v1/audit/checkpoint')).body.archived

describe.each(databases)('a folder, on $name', (on) => {
  const rarely = { audit: { archive: { folder: 'archive', every: '1h' } } }

  test('fills by itself, and catches up after it could not be written', async () => {
    const gateway = await start({}, on)
    const obstacle = join(gateway.folder, 'archive')
    writeFileSync(obstacle, 'not a folder')
    await gateway.reload((config) => {
      config.audit = { archive: { folder: 'archive', every: '10ms' } }
    })
    await fill(gateway, 700)
    await expect.poll(() => gateway.log.join('')).toContain('The audit archive failed')
    rmSync(obstacle)
    await expect.poll(() => gateway.log.join('')).toContain('The audit archive works again')
    expect(await archived(gateway)).toBe(gateway.gateway.store.feed.seq)
    await expectWhole(gateway, join(obstacle, readdirSync(obstacle)[0]))
  })

  test('has no gap or overlap after racing shippers, lost progress and large entries', async () => {
    const gateway = await start(rarely, on)
    await Promise.all(
      [1, 2, 3].map(async (count) => {
        for (let round = 0; round < 4; round++) {
          await fill(gateway, count)
          await archiveLog(gateway.gateway)
        }
      }),
    )
    await forgetProgress(gateway)
    await fill(gateway, 20, 'x'.repeat(900_000))
    const { folder } = await archiveLog(gateway.gateway)
    await expectWhole(gateway, folder)
    const sizes = readdirSync(folder).map((name) => readFileSync(join(folder, name)).length)
    expect(Math.max(...sizes)).toBeLessThan(13_000_000)
  })

  test('takes no row that was changed, and reports a segment that was', async () => {
    const gateway = await start(rarely, on)
    await expect.poll(() => archived(gateway)).toBeGreaterThan(0)
    const { folder } = await archiveLog(gateway.gateway)
    const files = readdirSync(folder)
    await fill(gateway, 1)
    await download(gateway)
    await tamper(gateway, `update entries set content = '{}' where type = 'test.noted'`)
    await expect(archiveLog(gateway.gateway)).rejects.toThrow(/^The database differs/)
    expect(readdirSync(folder)).toEqual(files)

    const first = join(folder, '000000000000001.jsonl')
    chmodSync(first, 0o600)
    writeFileSync(first, readFileSync(first, 'utf8').replace('"seq":1,', '"seq":9,'))
    await forgetProgress(gateway)
    await expect(archiveLog(gateway.gateway)).rejects.toThrow(/1\.jsonl differs/)
  })
})

describe.runIf(hasSeaweedFs)('an S3 bucket', () => {
  let s3: Awaited<ReturnType<typeof startSeaweedFs>>
  beforeAll(async () => {
    s3 = await startSeaweedFs()
  })
  afterAll(() => s3?.stop())

  async function startWithBucket(secret) {
    const gateway = await start({})
    const file = save(gateway, secret)
    await gateway.reload((config) => {
      const credentials = { access_key_id: s3.credentials.accessKeyId, secret_access_key: 'secret:s3' }
      config.secrets = { s3: { file } }
      config.audit = {
        archive: { every: '1h', s3: { url: `${s3.url}/logs/`, ...credentials, lock: { for: '1d' } } },
      }
    })
    return { gateway, file }
  }

  test('gets a locked copy that verifies, after a refusal and after lost progress', async () => {
    const { gateway, file } = await startWithBucket('the-wrong-secret')
    const refused = await gateway.cli(['audit', 'archive'])
    expect(refused.stderr).toMatch(/403 SignatureDoesNotMatch/)
    expect(refused.stderr + gateway.log.join('')).not.toContain('the-wrong-secret')

    writeFileSync(file, s3.credentials.secretAccessKey)
    await fill(gateway, 600, 'Zoë')
    await Promise.all([archiveLog(gateway.gateway), archiveLog(gateway.gateway)])
    await forgetProgress(gateway)
    await fill(gateway, 5)
    const { folder } = await archiveLog(gateway.gateway)

    const copy = join(gateway.folder, 'copy')
    mkdirSync(copy)
    const listing = await (
      await s3.client.fetch(`${s3.url}?list-type=2&prefix=logs/${basename(folder)}/`)
    ).text()
    for (const [, key] of listing.matchAll(/<Key>(.+?)<\/Key>/g)) {
      const object = await s3.client.fetch(`${s3.url}/${key}`)
      writeFileSync(join(copy, basename(key)), await object.text())
      expect(object.headers.get('x-amz-object-lock-mode')).toBe('COMPLIANCE')
      const version = `${s3.url}/${key}?versionId=${object.headers.get('x-amz-version-id')}`
      expect((await s3.client.fetch(version, { method: 'DELETE' })).status).toBe(403)
    }
    await expectWhole(gateway, copy)
  })

  test('is asked again after an error of its own', async () => {
    const failures = [500, 409]
    const flaky = await startUpstream({
      '/audit/logs/once': (response) => response.writeHead(failures.shift() ?? 200).end(),
    })
    const { loaded } = (await startWithBucket(s3.credentials.secretAccessKey)).gateway.gateway
    const archive = { s3: { ...loaded.config.audit.archive.s3, url: `${flaky.origin}/audit/logs` } }
    await openShelf({ ...loaded, config: { ...loaded.config, audit: { archive } } }).add('once', 'text')
    flaky.stop()
    expect(flaky.received.map(({ body }) => body)).toEqual(['text', 'text', 'text'])
  })

  test('never replaces an object', async () => {
    const { gateway } = await startWithBucket(s3.credentials.secretAccessKey)
    const shelf = openShelf(gateway.gateway.loaded)
    expect(await shelf.read('once')).toBeUndefined()
    await shelf.add('once', 'first')
    await shelf.add('once', 'second')
    expect(await shelf.read('once')).toBe('first')
  })
})
