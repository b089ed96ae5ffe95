import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createReadStream, openSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { BIN, yesonce } from '../rig/processes.ts'
import {
  type ActionPage,
  type ActionView,
  isOpen,
  OPEN_STATUSES,
  type Status,
} from '../src/contract/actions.ts'
import type { Fleet } from './fleet.ts'
import type { Random } from './random.ts'
import type { Call } from './upstream.ts'
import { ask, type Order } from './workload.ts'

const APPROVERS: Record<string, string[]> = {
  look: [],
  pay: ['dana'],
  hurry: ['dana'],
  wire: ['omar', 'ines'],
}

/** Every action, once the gateway has ended them all by itself. */
export async function finalActions(fleet: Fleet, random: Random): Promise<ActionView[]> {
  const page = async (query: string): Promise<ActionPage> =>
    (await ask<ActionPage>(fleet, random, 'omar', `/v1/actions?${query}`)).answer
  const deadline = Date.now() + 90_000
  for (const status of OPEN_STATUSES) {
    while (Date.now() < deadline && (await page(`status=${status}&limit=1`)).actions.length > 0)
      await sleep(250)
  }
  const actions: ActionView[] = []
  for (let cursor: string | null = ''; cursor !== null; ) {
    const next = await page(`limit=500${cursor && `&cursor=${cursor}`}`)
    actions.push(...next.actions)
    cursor = next.next_cursor
  }
  return actions
}

/** Checks the export offline, and returns the ids that it records as dispatched. */
export async function verifiedDispatches(config: string, folder: string): Promise<Set<string>> {
  const [log, checkpoint, key] = ['log', 'checkpoint', 'key'].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ]
  writeFileSync(checkpoint, `${await yesonce(config, 'audit', 'checkpoint')}\n`)
  writeFileSync(key, await yesonce(config, 'audit', 'key'))
  await once(
    spawn(process.execPath, [BIN, 'audit', 'export', '--config', config], {
      stdio: ['ignore', openSync(log, 'w'), 'inherit'],
    }),
    'exit',
  )
  await promisify(execFile)(process.execPath, [
    BIN,
    'audit',
    'verify',
    log,
    '--checkpoint',
    checkpoint,
    '--key',
    key,
  ])
  const dispatched = new Set<string>()
  for await (const line of createInterface(createReadStream(log))) {
    const { type, action_id } = JSON.parse(line)
    if (type === 'action.dispatched') dispatched.add(action_id)
  }
  return dispatched
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>()
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item])
  return groups
}

export function violationsOf(
  orders: Map<string, Order>,
  actions: ActionView[],
  journal: Call[],
  dispatched: Set<string>,
): string[] {
  const callsOf = groupBy(journal, ({ order }) => order)
  const actionsOf = groupBy(actions, (action) => action.arguments.order as string)
  return [...orders].flatMap(([name, order]) => {
    const calls = callsOf.get(name) ?? []
    const [action, ...twins] = actionsOf.get(name) ?? []
    const [call] = calls
    const told = [...order.statuses].filter(
      (status) => !isOpen(status as Status) && status !== 'outcome_unknown',
    )
    const broken: Record<string, unknown> = {
      'called twice': calls.length > 1,
      'called without its yes':
        call && !APPROVERS[order.tool]?.every((who) => call.yeses.includes(`${who} ${call.amount}`)),
      'called without a record': call && !dispatched.has(call.actionId),
      'called with other arguments than recorded': call && call.amount !== action?.arguments.amount,
      'called, yet recorded as not made':
        call && action?.status !== 'executed' && action?.status !== 'outcome_unknown',
      'recorded as executed, yet never called': !call && action?.status === 'executed',
      'one key made two actions': twins.length > 0 || order.ids.size > 1,
      'an acknowledged action is lost': !action || !order.ids.has(action.action_id),
      'an acknowledged decision is lost': order.decisions.some(
        (decision) => !action?.decisions.some(({ by, type }) => `${by} ${type}` === decision),
      ),
      'an acknowledged outcome changed': told.some((status) => status !== action?.status),
      'never ended': action && isOpen(action.status),
    }
    return Object.keys(broken)
      .filter((rule) => broken[rule])
      .map((rule) => `${name} (${action?.status}): ${rule}`)
  })
}
