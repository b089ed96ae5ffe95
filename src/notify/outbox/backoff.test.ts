import { expect, it } from 'vitest'
import { retryAfterOf } from '../channels/http.ts'
import { nextAttempt } from './backoff.ts'

it('tries often while a request could still be waiting, then hourly, and gives up after three days', () => {
  const times = [0]
  for (let next = 0; next !== null; ) {
    next = nextAttempt({ attempts: times.length - 1, created_at: 0 }, next)
    if (next !== null) times.push(next)
  }
  expect(times.slice(0, 8).map((time) => time / 1000)).toEqual([0, 1, 3, 7, 15, 31, 61, 91])
  expect(times.at(-1) - times.at(-2)).toBe(3_600_000)
  expect(Math.floor(times.at(-1) / 3_600_000)).toBe(72)
})

it('reads Retry-After as seconds or a date, up to an hour', () => {
  const now = Date.parse('2027-01-04T12:00:00Z')
  const headers = [
    '120',
    'Mon, 04 Jan 2027 12:00:30 GMT',
    'Mon, 04 Jan 2027 11:00:00 GMT',
    '999999999',
    'soon',
    undefined,
  ]
  expect(headers.map((header) => retryAfterOf(header, now))).toEqual([
    120_000,
    30_000,
    0,
    3_600_000,
    undefined,
    undefined,
  ])
})
