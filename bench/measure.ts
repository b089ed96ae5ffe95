import type { ChildProcess } from 'node:child_process'
import type { Work } from './work.ts'

export interface Figures {
  /** A second. */
  rate: number
  /** Milliseconds. */
  p50: number
  p99: number
}

export function quantile(values: number[], share: number): number {
  return (
    values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ??
    Number.NaN
  )
}

/** Keeps `clients` busy for as long as `goOn` says, and returns each unit's time. */
export async function load(
  work: Work,
  clients: number,
  goOn: (started: number) => boolean,
): Promise<number[]> {
  const times: number[] = []
  let started = 0
  const client = async (): Promise<void> => {
    while (goOn(started)) {
      started++
      const from = performance.now()
      await work()
      times.push(performance.now() - from)
    }
  }
  await Promise.all(Array.from({ length: clients }, client))
  return times
}

export function forSeconds(seconds: number): () => boolean {
  const end = performance.now() + seconds * 1000
  return () => performance.now() < end
}

export interface Runner {
  work: Work
  process: ChildProcess
}

/**
 * Warms each up, then gives each a turn in every round. The others are frozen meanwhile, so that none's
 * background work slows a rival. The rate is the median round's.
 */
export async function compare(
  runners: Runner[],
  clients: number,
  rounds: number,
  seconds: number,
): Promise<Figures[]> {
  const samples = runners.map(() => ({ rates: [] as number[], times: [] as number[][] }))
  for (let round = -1; round < rounds; round++) {
    for (const [index, { work, process }] of runners.entries()) {
      for (const other of runners) other.process.kill(other.process === process ? 'SIGCONT' : 'SIGSTOP')
      const from = performance.now()
      const times = await load(work, clients, forSeconds(seconds))
      if (round < 0) continue
      samples[index]?.rates.push((times.length * 1000) / (performance.now() - from))
      samples[index]?.times.push(times)
    }
  }
  for (const { process } of runners) process.kill('SIGCONT')
  return samples.map(({ rates, times }) => ({
    rate: quantile(rates, 0.5),
    p50: quantile(times.flat(), 0.5),
    p99: quantile(times.flat(), 0.99),
  }))
}

export function describe({ rate, p50, p99 }: Figures): string {
  return `${rate.toFixed(0).padStart(6)}/s  p50 ${p50.toFixed(1).padStart(6)} ms  p99 ${p99.toFixed(1).padStart(6)} ms`
}

/** A missed target makes the run exit 1. */
export function verdict(isMet: boolean): string {
  if (!isMet) process.exitCode = 1
  return isMet ? 'met' : 'MISSED'
}
