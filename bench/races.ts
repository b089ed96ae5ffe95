import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { startCluster } from '../rig/postgres.ts'
import { type Contender, newFile, scratch, startGateway, startPeer, upstream } from './contenders.ts'
import { compare, describe, verdict } from './measure.ts'
import { pathOf } from './settings.ts'
import { cycle, mcpCall, ungatedCall, type Work } from './work.ts'

export interface Pace {
  rounds: number
  seconds: number
}

interface Heat {
  title: string
  clients: number
  work(contender: Contender): Work | Promise<Work>
  /** The least multiple of the fastest peer's rate. */
  target?: number | undefined
}

/** The first contender is the gateway. */
async function race(contenders: Contender[], heats: Heat[], { rounds, seconds }: Pace): Promise<void> {
  for (const { title, clients, work, target } of heats) {
    let done = 0
    const callsBefore = upstream.calls
    const counted = await Promise.all(
      contenders.map(async (contender) => {
        const unit = await work(contender)
        return { process: contender.process, work: () => unit().then(() => done++) }
      }),
    )
    const figures = await compare(counted, clients, rounds, seconds)
    if (work !== mcpCall && upstream.calls - callsBefore !== done)
      throw new Error('The upstream did not get one call for each unit of work.')
    const [own = 0, ...peers] = figures.map(({ rate }) => rate)
    const ratio = own / Math.max(...peers)
    console.log(
      `${title}, ${clients} client${clients > 1 ? 's' : ''}: ${ratio.toFixed(2)}x${target ? `; target ${target}x: ${verdict(ratio >= target)}` : ''}`,
    )
    for (const [index, one] of figures.entries())
      console.log(`  ${contenders[index]?.name.padEnd(10)}${describe(one)}`)
  }
  await Promise.all(contenders.map((contender) => contender.stop()))
}

function installPeers(): void {
  if (existsSync(pathOf('peers/node_modules'))) return
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], {
    cwd: pathOf('peers'),
    stdio: 'inherit',
  })
}

function slowFlush(): NodeJS.ProcessEnv {
  const library = join(scratch, 'slow-flush.so')
  execFileSync('cc', ['-shared', '-fPIC', '-o', library, pathOf('slow-flush.c')])
  return { LD_PRELOAD: library }
}

export async function raceOnSqlite(pace: Pace, isSlow = false): Promise<void> {
  installPeers()
  const env = isSlow ? slowFlush() : {}
  const title = `Cycles on SQLite${isSlow ? ', flush +2 ms' : ''}`
  const heats = [
    { title, clients: 32, work: cycle, target: isSlow ? undefined : 8 },
    { title, clients: 1, work: cycle, target: isSlow ? undefined : 2.5 },
  ]
  await race([await startGateway(newFile(), env), await startPeer('langgraph', newFile(), env)], heats, pace)
}

export async function raceOnPostgres(pace: Pace, isSlow = false): Promise<void> {
  installPeers()
  const cluster = await startCluster(isSlow ? slowFlush() : {})
  const contenders = [await startGateway(await cluster.createDatabase('yesonce'))]
  for (const name of ['dbos', 'langgraph'])
    contenders.push(await startPeer(name, await cluster.createDatabase(name)))
  const title = `Cycles on PostgreSQL${isSlow ? ', flush +2 ms' : ''}`
  await race(contenders, [{ title, clients: 32, work: cycle, target: isSlow ? undefined : 4 }], pace)
  cluster.stop()
}

export async function raceUngated(pace: Pace): Promise<void> {
  const heat = { title: 'Ungated REST calls', clients: 32, work: ungatedCall, target: 0.3 }
  await race([await startGateway(newFile()), await startPeer('proxy')], [heat], pace)
}

export async function raceMcp(pace: Pace): Promise<void> {
  const heat = { title: 'Ungated MCP calls', clients: 32, work: mcpCall, target: 2 }
  const stateless = { ...(await startPeer('mcp-proxy', '', { STATELESS: 'true' })), name: 'stateless' }
  await race([await startGateway(newFile()), await startPeer('mcp-proxy'), stateless], [heat], pace)
}
