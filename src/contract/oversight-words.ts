import type { Catches, ReplayCounts, Warning } from './oversight.ts'

// The page, the terminal and the mailed file say these in the same words.

export const SIMULATED = 'Simulated data: these figures include made-up reviewers and requests.'

export const WARNING_TITLES: Record<Warning['kind'], string> = {
  always_approves: 'Always approves',
  too_fast: 'Too fast to have read',
  burst: 'Queue cleared in a burst',
  many_expire: 'Many requests expire',
}

export function count(number: number): string {
  return number.toLocaleString('en')
}

/** Only all is 100%, and only none is 0%. */
export function percent(share: number | null): string {
  if (share === null) return '–'
  if (share > 0 && share < 0.005) return '<1%'
  return share < 1 && share >= 0.995 ? '>99%' : `${Math.round(share * 100)}%`
}

export function timeSpan(seconds: number | null): string {
  if (seconds === null) return '–'
  if (seconds < 90) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`
}

export function intervalText({ interval }: Catches): string {
  return interval ? `${percent(interval[0])} to ${percent(interval[1])}` : '–'
}

export function catchesText({ caught, missed }: Catches): string {
  return caught + missed === 0 ? '–' : `${count(caught)} of ${count(caught + missed)}`
}

export function replayText({ asked_before, asked_after, unguarded }: ReplayCounts): string {
  const change = asked_after - asked_before
  const volume = change === 0 ? 'no change' : `${count(Math.abs(change))} ${change < 0 ? 'fewer' : 'more'}`
  const danger = unguarded === 0 ? 'No call' : unguarded === 1 ? '1 call' : `${count(unguarded)} calls`
  return `Requests to people: ${count(asked_before)} before, ${count(asked_after)} after (${volume}). ${danger} that people rejected or edited would run unasked.`
}
