import { setTimeout as sleep } from 'node:timers/promises'
import { SocketModeClient } from '@slack/socket-mode'
import type { SettingsOf } from '../../../config/notify-schema.ts'
import { every } from '../../../gateway/background.ts'
import type { Gateway, Service } from '../../../gateway/gateway.ts'
import { describeFailure, TIMEOUT } from '../channel.ts'
import { lostSockets } from '../sockets.ts'
import { Clicks } from './clicks.ts'
import { clientOptions, failureOf, SILENT } from './client.ts'

const LONGEST_WAIT = 60_000
const NO_HELLO = 'Slack did not accept the connection.'

interface Envelope {
  body: unknown
  ack(answer?: object): Promise<void>
}

/** Keeps one connection open. The SDK's own reconnecting would end the process on a network error. */
export function startSocket(gateway: Gateway, name: string, settings: SettingsOf<'slack'>): Service {
  const clicks = new Clicks(gateway, settings)
  const lost = lostSockets(gateway.store)
  lost.delete(name)
  let failures = 0
  return every(gateway, `connection of the channel ${name} to Slack`, 250, async (stopped) => {
    if (failures > 0)
      await sleep(Math.min(500 * 2 ** failures, LONGEST_WAIT), undefined, { signal: stopped }).catch(() => {})
    if (stopped.aborted) return
    const socket = new SocketModeClient({
      appToken: settings.app_token as string,
      autoReconnectEnabled: false,
      logger: SILENT,
      clientOptions: clientOptions(settings.api_url),
    })
    socket.on('interactive', ({ body, ack }: Envelope) => {
      // If the socket is gone the person sees Slack's own warning, and the card shows what became of the click.
      void clicks
        .handle(body)
        .then(ack)
        .catch(() => {})
    })
    let end = (): void => {}
    const ended = new Promise<void>((resolve) => {
      end = resolve
    })
    socket.once('disconnected', end)
    stopped.addEventListener('abort', end)
    try {
      failures++
      const started = socket.start().then(() => {
        failures = 0
        lost.delete(name)
      })
      const silence = sleep(2 * TIMEOUT, undefined, { ref: false })
      await Promise.race([started, ended, silence])
      // Slack closes a working connection every few hours, so only one that cannot be made again is lost.
      if (failures > 0 && !stopped.aborted) throw new Error(NO_HELLO)
      await ended
    } catch (error) {
      const text = describeFailure(failureOf(error) ?? new Error(NO_HELLO), gateway.secrets)
      lost.set(name, text)
      throw new Error(text)
    } finally {
      stopped.removeEventListener('abort', end)
      void socket.disconnect()
    }
  })
}
