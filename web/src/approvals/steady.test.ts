import fc from 'fast-check'
import { expect, test } from 'vitest'
import { holdPlaces } from './steady.ts'

const rows = fc.uniqueArray(fc.nat(20)).map((ids) => ids.map((id) => ({ action_id: `a${id}` })))

test('whatever arrives or leaves, no row on screen moves and no new one is lost', () => {
  fc.assert(
    fc.property(fc.array(rows), (updates) => {
      let shown = []
      for (const latest of updates) {
        const next = holdPlaces(shown, latest)
        expect(next.slice(0, shown.length).map(({ row }) => row)).toEqual(shown.map(({ row }) => row))
        const present = next.filter(({ gone }) => !gone).map(({ row }) => row.action_id)
        expect(present.sort()).toEqual(latest.map((row) => row.action_id).sort())
        shown = next
      }
    }),
    { seed: 4 },
  )
})
