import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { isRunning, stopProcess } from '../rig/processes.ts'
import type { CrashPoint } from './crash-points.ts'
import type { Fleet, Member } from './fleet.ts'
import type { Upstream } from './upstream.ts'

type Fault = (member: Member) => Promise<unknown>

/** By name. Each ends once the fault has happened and its victim is back. */
export function faultsFor(fleet: Fleet, upstream: Upstream): Record<string, Fault> {
  const killed =
    (arm: (member: Member) => unknown): Fault =>
    async (member) => {
      const exit = once(member.process, 'exit', { signal: AbortSignal.timeout(120_000) })
      arm(member)
      await exit
      await member.start()
    }
  const at = (point: CrashPoint): Fault => killed((member) => member.process.send(point))
  const { cluster } = fleet
  return {
    'kill at random': killed((member) => member.process.kill('SIGKILL')),
    'kill before a request commits': at({ when: 'before', entry: 'action.requested' }),
    'kill between a request’s commit and its answer': at({ when: 'after', entry: 'action.requested' }),
    'kill before a dispatch commits': at({ when: 'before', entry: 'action.dispatched' }),
    'kill between commit and send': at({ when: 'after', entry: 'action.dispatched' }),
    'kill between send and answer': killed((member) => {
      upstream.onNextCall = () => member.process.kill('SIGKILL')
    }),
    'kill before a result commits': at({ when: 'before', entry: 'action.executed' }),
    'kill after a result commits': at({ when: 'after', entry: 'action.executed' }),
    async drain(member) {
      await stopProcess(member.process)
      await member.start()
    },
    async freeze(member) {
      member.process.kill('SIGSTOP')
      await sleep(400)
      member.process.kill('SIGCONT')
    },
    ...(cluster && {
      'database crash and restart': () => cluster.crashAndRestart(),
      'database connections cut': async () => fleet.cutDatabaseConnections(),
    }),
  }
}

/** A node may die only when it is told to. */
export function requireAllRunning({ members }: Fleet): void {
  const dead = members.find((member) => !isRunning(member.process))
  if (dead) throw new Error(`A node died by itself: see ${dead.config}.log`)
}
