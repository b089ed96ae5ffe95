import { setMaxListeners } from 'node:events'
import type { AddressInfo } from 'node:net'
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
    closers.push(async () => {
      // A connection that is busy now would otherwise stay open, idle, until its keep-alive ends.
      const reaper = setInterval(() => app.server.closeIdleConnections(), 50)
      await app.close().finally(() => clearInterval(reaper))
    })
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
