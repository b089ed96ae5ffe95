import { isDeepStrictEqual } from 'node:util'
import { gatesOf, matcherOf } from '../config/entries.ts'
import type { ChannelSettings } from '../config/notify-schema.ts'
import type { Config } from '../config/schema.ts'
import { CHANNEL_KINDS, type ChannelKind } from '../contract/notify.ts'
import type { Records } from '../gateway/gateway.ts'
import { lastLoadSeq } from '../store/notify/log.ts'
import type { Settings } from '../store/settings.ts'

const SETTING = 'notify'
export const CURSOR = 'notify'

/** What decides whether a channel is owed a notice. */
export interface Listing {
  name: string
  kind: ChannelKind
  reaches: 'people' | 'room' | 'program'
  /** Entries up to here came before the channel did. */
  since: number
  tools: string[] | null
  agents: string[] | null
  events: string[] | null
}

/**
 * The channels of the configuration that was loaded last. It is in the database so that, while nodes are
 * reloaded one by one, whichever reads the log queues the same notices.
 */
interface Registry {
  channels: Listing[]
  /** Without channels, steps or a cap nobody reads the log, and requests are assigned when someone looks. */
  followsLog: boolean
}

const UNUSED: Registry = { channels: [], followsLog: false }

export function registryIn(settings: Settings): Registry {
  return (settings.values.get(SETTING) as Registry | undefined) ?? UNUSED
}

export function kindOf(settings: ChannelSettings): ChannelKind {
  return CHANNEL_KINDS.find((kind) => settings[kind]) as ChannelKind
}

export function reachOf({ webhook, teams, slack }: ChannelSettings): Listing['reaches'] {
  if (webhook) return 'program'
  return teams || slack?.channel ? 'room' : 'people'
}

export function covers({ tools, agents }: Listing, action: { tool: string; agent: string }): boolean {
  const allows = (patterns: string[] | null, name: string): boolean =>
    patterns?.some((pattern) => matcherOf(pattern)(name)) ?? true
  return allows(tools, action.tool) && allows(agents, action.agent)
}

function registryOf(config: Config, before: Registry, now: number): Registry {
  const channels = Object.entries(config.channels).map(([name, settings]): Listing => {
    const kind = kindOf(settings)
    return {
      name,
      kind,
      reaches: reachOf(settings),
      since: before.channels.find((old) => old.name === name && old.kind === kind)?.since ?? now,
      tools: settings.tools ?? null,
      agents: settings.agents ?? null,
      events: settings.webhook?.events ?? null,
    }
  })
  const escalates = Object.entries(config.tools).some(([name, entry]) =>
    gatesOf(name, entry).some(([, gate]) => gate.escalate?.length),
  )
  return {
    channels,
    followsLog: channels.length > 0 || escalates || config.routing.max_per_sitting !== undefined,
  }
}

/** Makes the loaded channels the ones that are owed notices, from the moment they were loaded. */
export async function register({ store, loaded }: Records): Promise<void> {
  const isRegistered = (settings: Settings): boolean =>
    isDeepStrictEqual(registryIn(settings), registryOf(loaded.config, registryIn(settings), -1))
  if (isRegistered(store.settings)) return
  await store.write(async (tx) => {
    const before = registryIn(tx.settings)
    const seq = await lastLoadSeq(await tx.sql())
    if (!before.followsLog) tx.putMark(`cursor:${CURSOR}`, seq)
    tx.putSetting(SETTING, registryOf(loaded.config, before, seq))
  })
}
