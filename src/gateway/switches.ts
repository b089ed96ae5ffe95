import type { Reason } from '../contract/verdict.ts'
import type { Action } from '../core/action.ts'
import type { Settings } from '../store/settings.ts'
import type { Records } from './gateway.ts'
import { settingsUnder } from './settings.ts'

export type SwitchKind = 'pause_all' | 'pause_agent' | 'pause_tool' | 'approve_each' | 'suspend'

/** A tightening that a person set without changing the file. */
export interface Switch {
  kind: SwitchKind
  /** Empty for `pause_all`. */
  target: string
  by: string
  at: number
  reason?: string | undefined
}

type Call = Pick<Action, 'agent' | 'tool'>

const keyOf = (kind: SwitchKind, target: string): string => `switch:${kind}:${target}`

export function switchesIn(settings: Settings): Switch[] {
  return settingsUnder<Switch>(settings, 'switch:').map(([, value]) => value)
}

/** The caller has checked that `change.by` may. */
export function setSwitch({ store }: Records, change: Omit<Switch, 'at'>, on: boolean): Promise<void> {
  const { kind, target, by, reason } = change
  return store.write((tx) => {
    if (tx.settings.values.has(keyOf(kind, target)) === on) return
    tx.putSetting(keyOf(kind, target), on ? { ...change, at: tx.now } : undefined)
    const content = reason === undefined ? undefined : { message: reason }
    tx.log({ type: on ? 'switch.set' : 'switch.lifted', actor: by, facts: { kind, target }, content })
  })
}

export function pauseOn({ values }: Settings, call: Call): Switch | undefined {
  return (values.get(keyOf('pause_all', '')) ??
    values.get(keyOf('pause_agent', call.agent)) ??
    values.get(keyOf('pause_tool', call.tool))) as Switch | undefined
}

export function pauseFloor(settings: Settings, call: Call): Reason | undefined {
  const pause = pauseOn(settings, call)
  if (!pause) return undefined
  return {
    kind: 'switch',
    name: pause.kind,
    approval: 'deny',
    text: `${pause.by} has paused ${pause.target || 'all calls'}.`,
  }
}

export function approveEachFloor({ values }: Settings, call: Call): Reason | undefined {
  const set = values.get(keyOf('approve_each', call.tool)) as Switch | undefined
  if (!set) return undefined
  return {
    kind: 'switch',
    name: set.kind,
    approval: 'before_call',
    text: `${set.by} switched on "Approve each call".`,
  }
}
