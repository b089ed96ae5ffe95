import { every } from '../background.ts'
import type { Gateway, Service } from '../gateway.ts'
import { noteOffers } from './pins.ts'

/** Only a write that failed waits this long. */
const RETRY = 5000

/** Calls `listener` after each reload and each change of a server's tools. */
export function onToolsChanged(gateway: Gateway, listener: () => void): void {
  gateway.toolbox.onChange(listener)
  gateway.events.addEventListener('reload', () => {
    gateway.toolbox.onChange(listener)
    listener()
  })
}

export async function startServices(gateway: Gateway): Promise<Service[]> {
  const noted = new WeakSet<object>()
  async function noteAll(): Promise<void> {
    const writes = [...gateway.toolbox.servers.values()].map(async ({ name, offers }) => {
      if (!offers || noted.has(offers)) return
      const changes = await noteOffers(gateway, name, offers.values())
      noted.add(offers)
      const tools = changes.filter(({ offered }) => offered).map(({ tool }) => tool)
      if (tools.length === 0) return
      gateway.log.warn(
        { server: name, tools },
        `New or changed tools need approval until \`yesonce accept ${name}\``,
      )
    })
    await Promise.all(writes)
  }

  await noteAll()
  onToolsChanged(gateway, () => void noteAll().catch(() => {}))
  return [every(gateway, 'pinning of tools', RETRY, noteAll)]
}
