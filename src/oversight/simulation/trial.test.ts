import { describe, expect, test } from 'vitest'
import { type Conditions, trial } from './trial.ts'

/** How many of `count` simulated reviewers are flagged within `decisions`. bench/oversight.ts runs more, on other seeds. */
function flagged(count: number, conditions: Conditions, decisions = Number.POSITIVE_INFINITY) {
  const trials = Array.from({ length: count }, (_, index) => trial(5000 + index, conditions))
  return trials.filter(({ flaggedAfter }) => flaggedAfter !== undefined && flaggedAfter <= decisions).length
}

describe('simulated reviewers', { timeout: 300_000 }, () => {
  test.each([0.005, 0.1])(
    'stampers are flagged within 50 decisions where %d of requests are bad',
    (badShare) => {
      expect(flagged(40, { temperament: 'stamper', badShare, days: 7 }, 50)).toBeGreaterThanOrEqual(38)
    },
  )

  test.each([0, 0.1])('careful ones are left alone for a month where %d of requests are bad', (badShare) => {
    expect(flagged(20, { temperament: 'careful', badShare, drillRate: 0.02 })).toBeLessThanOrEqual(1)
  })

  test('a tiring one is flagged once they tire, and not before', () => {
    const { reviewer } = trial(5000, { temperament: 'tiring', badShare: 0.05 })
    expect(reviewer.warnings.map(({ kind }) => kind)).toContain('too_fast')
    for (const { first_at } of reviewer.warnings) expect(first_at > '2026-12-22').toBe(true)
  })

  test("one who is slow and reads nothing is found by a colleague's objections or by drills, and by nothing else", () => {
    expect(flagged(3, { temperament: 'idle', badShare: 0.1 })).toBe(3)
    expect(flagged(3, { temperament: 'idle', badShare: 0, drillRate: 0.02 })).toBe(3)
    expect(flagged(3, { temperament: 'idle', badShare: 0 })).toBe(0)
  })

  test('a seed gives the same month every time', () => {
    const conditions: Conditions = { temperament: 'tiring', badShare: 0.1, drillRate: 0.1, days: 3 }
    expect(trial(1, conditions)).toEqual(trial(1, conditions))
  })
})
