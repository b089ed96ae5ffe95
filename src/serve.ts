import { once, setMaxListeners } from 'node:events'
import { type AddressInfo, createServer, type ListenOptions } from 'node:net'
import type { FastifyInstance } from 'fastify'
import type { Logger } from 'pino'
import { buildServer } from './api/server.ts'
import * as audit from './gateway/audit/services.ts'
import { quarantineIfRestored } from './gateway/backup.ts'
import type { Gateway, Service } from './gateway/gateway.ts'
import * as inbox from './gateway/inbox/services.ts'
import * as mcp from './gateway/mcp/services.ts'
import { activate, loadSetup, reload } from './gateway/setup.ts'
import { endInterrupted, startSweep } from './gateway/sweep.ts'
import * as identity from './identity/services.ts'
import * as notify from './notify/services.ts'
import * as oversight from './oversight/services.ts'
import { openStore } from './store/store.ts'

/** Milliseconds that a drain leaves for answers once no call is under way. */
const LAST_ANSWERS = 3000

export interface ServeOptions {
  log: Logger
  env?: NodeJS.ProcessEnv | undefined
  /** Replaces the database's clock. */
  clock?: (() => number) | undefined
}

export interface Node {
  gateway: Gateway
  address: AddressInfo
  /** Rejects, and keeps the old policy, if the file is not sound. */
  reload(): Promise<void>
  /** Takes no more requests, lets calls under way finish and records them. */
  stop(): Promise<void>
}

/** The composition root of a running gateway. */
export async function serve(file: string, { log, env = process.env, clock }: ServeOptions): Promise<Node> {
  const stopper = new AbortController()
  setMaxListeners(0, stopper.signal)
  const closers: (() => Promise<unknown>)[] = []
  let stopped: Promise<void> | undefined
  const stop = (): Promise<void> => {
    stopped ??= (async (): Promise<void> => {
      stopper.abort()
      for (const close of closers.toReversed()) await close()
    })()
    return stopped
  }

  try {
    const setup = await loadSetup(file, log, env)
    let tools = (): typeof setup.toolbox => setup.toolbox
    closers.push(() => tools().close())
    const store = await openStore(setup.loaded.config.database, clock)
    closers.push(() => store.close())
    await store.database.serve(() => void store.sync().catch(() => {}))
    const gateway: Gateway = {
      ...setup,
      store,
      log,
      stopping: stopper.signal,
      sending: new Set(),
      events: new EventTarget(),
    }
    tools = () => gateway.toolbox
    const app = await buildServer(gateway)
    await requireFreeAddress(setup.loaded.listen)
    await activate(gateway, setup)
    await quarantineIfRestored(gateway)
    if (store.database.name === 'sqlite') await endInterrupted(gateway)

    const services: Service[] = []
    closers.push(async () => {
      await Promise.all(services.map((service) => service.stop()))
      while (gateway.sending.size > 0) await Promise.all(gateway.sending)
    })
    for (const area of [mcp, identity, audit, inbox, notify, oversight])
      services.push(...(await area.startServices(gateway)))
    services.push(startSweep(gateway))
    closers.push(() => closeServer(app, gateway))
    await app.listen({ ...setup.loaded.listen, backlog: 4096 })

    let reloads: Promise<void> = Promise.resolve()
    const reloadNext = (): Promise<void> => {
      reloads = reloads.catch(() => {}).then(() => reload(gateway, env))
      return reloads
    }
    return { gateway, address: app.server.address() as AddressInfo, reload: reloadNext, stop }
  } catch (error) {
    await stop()
    throw error
  }
}

/** Asked before the policy is made the active one, so that a node which cannot start changes nothing. */
async function requireFreeAddress(address: ListenOptions): Promise<void> {
  const probe = createServer((socket) => socket.destroy())
  await once(probe.listen(address), 'listening')
  await once(probe.close(), 'close')
}

/** Answers what is under way. A connection that is silent or slow cannot hold the drain up beyond that. */
async function closeServer(app: FastifyInstance, { sending }: Gateway): Promise<void> {
  let busyAt = Date.now()
  const reaper = setInterval(() => {
    if (sending.size > 0) busyAt = Date.now()
    if (Date.now() - busyAt > LAST_ANSWERS) app.server.closeAllConnections()
    else app.server.closeIdleConnections()
  }, 50)
  await app.close().finally(() => clearInterval(reaper))
}
