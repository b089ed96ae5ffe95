const MINUTE = 60
const HOUR = 60 * MINUTE
const DAY = 24 * HOUR

/** `45s`, `14m`, `3h 20m`, `2d 4h`. Rounds down, so a deadline is never nearer than it reads. */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000))
  const pair = (large: number, unit: string, small: number, smallUnit: string): string => {
    const rest = Math.floor((seconds % large) / small)
    return `${Math.floor(seconds / large)}${unit}${rest ? ` ${rest}${smallUnit}` : ''}`
  }
  if (seconds < MINUTE) return `${seconds}s`
  if (seconds < HOUR) return `${Math.floor(seconds / MINUTE)}m`
  return seconds < DAY ? pair(HOUR, 'h', MINUTE, 'm') : pair(DAY, 'd', HOUR, 'h')
}

const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' })
export function formatTime(at: string): string {
  return dateTime.format(new Date(at))
}

export function formatCount(count: number): string {
  return count.toLocaleString('en')
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`
}

export function formatCost(dollars: number): string {
  const digits = dollars < 1 ? 4 : 2
  return dollars.toLocaleString('en', { style: 'currency', currency: 'USD', maximumFractionDigits: digits })
}

const conjunction = new Intl.ListFormat('en-GB')
export function formatList(items: readonly string[]): string {
  return conjunction.format(items)
}
