import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { AwsClient } from 'aws4fetch'
import { vi } from 'vitest'
import { freePort } from './upstream.ts'

export const hasSeaweedFs = spawnSync('weed', ['version']).status === 0
if (!hasSeaweedFs) {
  const notice = 'SeaweedFS (`weed`) is not on PATH, so the archive is not tested against S3.'
  if (process.env.CI === 'true') throw new Error(notice)
  console.warn(`SKIPPED: ${notice}`)
}

/** A real S3-compatible server on loopback, with one bucket that has Object Lock. */
export async function startSeaweedFs() {
  const folder = mkdtempSync(join(tmpdir(), 'yesonce-s3-'))
  const credentials = { accessKeyId: 'archiver', secretAccessKey: 'a-secret-for-tests' }
  const keys = [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }]
  const identities = [{ name: 'archiver', credentials: keys, actions: ['Admin', 'Read', 'Write', 'List'] }]
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }))
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`])
  const ports = await Promise.all(names.map(() => freePort()))
  const flags = [
    ...[
      '-ip=127.0.0.1',
      `-dir=${folder}`,
      '-s3',
      '-s3.config=s3.json',
      '-s3.port.iceberg=0',
      '-master.telemetry=false',
    ],
    ...['-master.volumeSizeLimitMB=64', '-volume.max=30', '-volume.minFreeSpace=10MiB'],
    ...[`-s3.localSocket=${folder}/s3.sock`, `-filer.localSocket=${folder}/filer.sock`],
    ...names.map((name, index) => `-${name}=${ports[index]}`),
  ]
  const server = spawn('weed', ['server', ...flags], { cwd: folder, stdio: 'ignore' })
  const exited = once(server, 'exit')
  const stop = async () => {
    server.kill('SIGKILL')
    await exited
    rmSync(folder, { recursive: true, force: true })
  }

  const url = `http://127.0.0.1:${ports[0]}/audit`
  const client = new AwsClient({ ...credentials, service: 's3', region: 'us-east-1', retries: 0 })
  const isReady = async () => {
    await client.fetch(url, { method: 'PUT', headers: { 'x-amz-bucket-object-lock-enabled': 'true' } })
    const probe = await client.fetch(`${url}/ready`, { method: 'PUT', body: 'ready' })
    if (!probe.ok) throw new Error(await probe.text())
  }
  await vi.waitFor(isReady, { timeout: 100_000, interval: 500 }).catch(async (error) => {
    await stop()
    throw error
  })
  return { url, client, credentials, stop }
}
