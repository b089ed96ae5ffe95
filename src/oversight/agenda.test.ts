import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Agenda } from './agenda.ts'

test('gives back what is due, in order of time', () => {
  const property = fc.property(fc.array(fc.nat(50), { maxLength: 60 }), fc.nat(50), (times, now) => {
    const agenda = new Agenda<{ at: number }>()
    for (const at of times) agenda.add({ at })
    const taken = []
    for (let item = agenda.takeDue(now); item; item = agenda.takeDue(now)) taken.push(item.at)
    expect(taken).toEqual(times.filter((at) => at <= now).sort((a, b) => a - b))
  })
  fc.assert(property, { seed: 1 })
})
