import fc from 'fast-check'
import { expect, test } from 'vitest'
import { timeText } from './time.ts'

test('a time is written exactly as Date writes it, since signed logs depend on it', () => {
  const times = fc.integer({ min: -1e12, max: 8e15 })
  fc.assert(
    fc.property(times, (time) => {
      for (const near of [time, time + 1, time + 59_999])
        expect(timeText(near)).toBe(new Date(near).toISOString())
    }),
    { seed: 3, numRuns: 2000 },
  )
})
