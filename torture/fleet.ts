import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { openSync, writeFileSync } from 'node:fs'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { Pool } from 'undici'
import { type Cluster, startCluster } from '../rig/postgres.ts'
import { BIN, freePort, isRunning, startServer, stopProcess, yesonce } from '../rig/processes.ts'

const CRASH_POINTS = new URL('crash-points.ts', import.meta.url).href

export class Member {
  readonly url: string
  readonly pool: Pool
  readonly config: string
  process!: ChildProcess

  constructor(config: string, port: number) {
    this.config = config
    this.url = `http://127.0.0.1:${port}`
    this.pool = new Pool(this.url, { headersTimeout: 30_000 })
  }

  async start(): Promise<void> {
    const args = ['--import', 'tsx', '--import', CRASH_POINTS, BIN, 'serve', '--config', this.config]
    this.process = await startServer(args, this.url, {}, openSync(`${this.config}.log`, 'a'))
    if (!isRunning(this.process)) throw new Error(`A node did not start: see ${this.config}.log`)
  }
}

export interface Fleet {
  members: Member[]
  tokens: Record<string, string>
  cluster: Cluster | undefined
  /** Resets every connection between the nodes and PostgreSQL. */
  cutDatabaseConnections(): void
  stop(): Promise<void>
}

function policyFor(upstream: string): object {
  const tool = (approval: string, more: object = {}): object => ({
    http: { method: 'POST', url: upstream },
    approval,
    reason: 'Under torture.',
    timeout: '3s',
    expires_in: '20s',
    ...more,
  })
  return {
    people: {
      dana: { roles: ['support'] },
      omar: { roles: ['finance', 'auditor'] },
      ines: { roles: ['finance'] },
    },
    agents: { bot: { owner: 'dana', tools: ['*'] } },
    limits: { waiting_per_agent: 100_000 },
    tools: {
      look: tool('none'),
      pay: tool('before_call'),
      hurry: tool('before_call', { expires_in: '40ms' }),
      wire: tool('before_call', { approvers: { role: 'finance', count: 2 } }),
    },
  }
}

/** Three nodes on a PostgreSQL of their own, reached through a relay that can be cut, or one node on SQLite. */
export async function startFleet(kind: string, folder: string, upstream: string): Promise<Fleet> {
  const cluster = kind === 'postgres' ? await startCluster() : undefined
  const sockets = new Set<Socket>()
  const relay = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: cluster?.port ?? 0, host: '127.0.0.1', noDelay: true })
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from)
      from
        .on('error', () => {})
        .on('close', () => sockets.delete(from) && to.destroy())
        .pipe(to)
    }
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  const database = cluster
    ? (await cluster.createDatabase('torture')).replace(
        `:${cluster.port}`,
        `:${(relay.address() as AddressInfo).port}`,
      )
    : 'torture.db'

  const members: Member[] = []
  for (let index = 0; index < (cluster ? 3 : 1); index++) {
    const [config, port] = [join(folder, `node-${index}.yaml`), await freePort()]
    writeFileSync(config, JSON.stringify({ ...policyFor(upstream), database, listen: `127.0.0.1:${port}` }))
    members.push(new Member(config, port))
  }
  await Promise.all(members.map((member) => member.start()))
  const tokens: Record<string, string> = {}
  for (const name of ['bot', 'dana', 'omar', 'ines'])
    tokens[name] = await yesonce(members[0]?.config as string, 'token', 'create', name)
  return {
    members,
    tokens,
    cluster,
    cutDatabaseConnections() {
      for (const socket of sockets) socket.destroy()
    },
    async stop() {
      await Promise.all(members.flatMap((member) => [stopProcess(member.process), member.pool.destroy()]))
      relay.close()
      cluster?.stop()
    },
  }
}
