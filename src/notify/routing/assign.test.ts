import fc from 'fast-check'
import { expect, it } from 'vitest'
import { meetsDemands } from '../../core/quorum.ts'
import { assign } from './assign.ts'

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f']
const ROLES = ['x', 'y', 'z']
const name = fc.constantFrom(...NAMES)
const seat = fc.oneof(
  fc.record({ role: fc.constantFrom(...ROLES), count: fc.integer({ min: 1, max: 2 }) }),
  fc.record({ person: name }),
)

it('fills every seat that the available people could fill, with nobody to spare', () => {
  const world = fc.record({
    roles: fc.array(fc.subarray(ROLES), { minLength: 6, maxLength: 6 }),
    demands: fc.array(fc.array(seat, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 3 }),
    away: fc.array(fc.tuple(name, fc.option(name)), { maxLength: 2 }),
    capped: fc.subarray(NAMES, { maxLength: 1 }),
    kept: fc.subarray(NAMES, { maxLength: 2 }),
    requester: name,
  })
  let filled = 0
  const property = fc.property(world, ({ roles, demands, requester, kept, ...absent }) => {
    const directory = new Map(NAMES.map((name, index) => [name, { name, roles: roles[index] }]))
    const verdict = { demands: demands.map((seats, index) => ({ source: `rule:${index}`, seats })) }
    const action = { verdict, decisions: [], requester: { name: requester } }
    const staff = { directory, away: new Map(absent.away), capped: new Set(absent.capped), turns: new Map() }
    const wishes = { kept: kept.map((person) => ({ person, standing_in_for: null })), first: [], last: [] }
    const { assigned, vacant } = assign(action, staff, wishes)

    const available = [...directory.values()].filter(
      ({ name }) => name !== requester && !staff.away.has(name) && !staff.capped.has(name),
    )
    const chosen = assigned.map(({ person }) => directory.get(person))
    expect(available).toEqual(expect.arrayContaining(chosen))
    expect(vacant).toBe(!meetsDemands(action, available))
    if (vacant) return
    filled++
    expect(meetsDemands(action, chosen)).toBe(true)
    for (const spare of chosen)
      expect(
        meetsDemands(
          action,
          chosen.filter((one) => one !== spare),
        ),
      ).toBe(false)
  })
  fc.assert(property, { seed: 7, numRuns: 2000 })
  expect(filled).toBeGreaterThan(200)
})
