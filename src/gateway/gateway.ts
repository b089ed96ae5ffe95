import type { Logger } from 'pino'
import type { LoadedConfig, Secrets } from '../config/schema.ts'
import type { Policy } from '../policy/types.ts'
import type { Store } from '../store/store.ts'
import type { Toolbox } from '../tools/types.ts'

/** All that a command needs which works whether or not the gateway runs. */
export interface Records {
  store: Store
  loaded: LoadedConfig
}

/** What one load of the configuration gives. A reload replaces these together. */
export interface Setup {
  loaded: LoadedConfig
  policy: Policy
  secrets: Secrets
  toolbox: Toolbox
  /** Takes the values of secrets out of JSON text. */
  scrubJson(text: string): string
}

/** A running node: the first argument of the use cases. */
export interface Gateway extends Records, Setup {
  log: Logger
  /** Aborted when the node starts to drain: waits end and nothing new is sent. */
  stopping: AbortSignal
  /** Calls whose outcome is not recorded yet. */
  sending: Set<Promise<void>>
  /** Set while a reload is being committed. */
  reloading?: Promise<unknown> | undefined
  /** Emits `reload` after each. */
  events: EventTarget
}

/** Work that goes on beside the requests. */
export interface Service {
  stop(): Promise<void>
}
