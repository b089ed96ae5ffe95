import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Action } from './action.ts'
import type { Clearance } from './dispatch.ts'
import { openAction } from './open.ts'
import type { Person } from './people.ts'
import { type Command, transition } from './transition.ts'
import type { Verdict } from './verdict.ts'

const PEOPLE = {
  dana: ['support'],
  omar: ['finance'],
  ines: ['finance', 'support'],
  rita: ['finance'],
  noel: [],
}
const REQUESTER = 'rita'
const LIFETIME = 1000
const DEMANDS = [['support'], ['finance'], ['finance', 'finance'], ['support', 'finance']]

const verdictFor = (roles: string[], approval: Verdict['approval'] = 'before_call'): Verdict => ({
  approval,
  reasons: [],
  demands:
    approval === 'before_call' ? [{ source: 'tool', seats: roles.map((role) => ({ role, count: 1 })) }] : [],
  expires_in: LIFETIME,
  decisions: ['approve', 'edit', 'reject', 'respond'],
  self_approval: false,
  passkey: false,
})

/** By trying every order, which shares nothing with the matching under test. */
function canSeat(roles: string[], people: Person[]): boolean {
  const [role, ...rest] = roles
  if (role === undefined) return true
  return people.some(
    (person) =>
      person.roles.includes(role) &&
      canSeat(
        rest,
        people.filter((other) => other !== person),
      ),
  )
}

const name = fc.constantFrom(...Object.keys(PEOPLE))
const roles = fc.constantFrom(...DEMANDS)
const move = (weight: number, fields: Record<string, fc.Arbitrary<unknown>>) => ({
  weight,
  // biome-ignore lint/suspicious/noExplicitAny: each move has its own fields
  arbitrary: fc.record(fields) as fc.Arbitrary<any>,
})
const is = fc.constant
const stale = fc.constantFrom(false, false, false, true)
const moves = fc.oneof(
  move(30, { do: is('approve'), by: name, stale }),
  move(5, { do: is('edit'), by: name, stale, roles }),
  move(1, { do: fc.constantFrom('reject', 'respond'), by: name, stale }),
  move(14, { do: is('release'), held: stale }),
  move(10, { do: is('claim'), stale, held: stale }),
  move(4, { do: is('finish'), status: fc.constantFrom('executed', 'failed', 'lost') }),
  move(2, { do: is('settle'), by: name }),
  move(1, { do: fc.constantFrom('cancel', 'expire', 'tick', 'restore') }),
  move(5, { do: is('jump'), by: fc.constantFrom(1, 50, 499, 500, -300, 5000) }),
  move(3, { do: is('suspend'), by: name }),
  move(2, {
    do: is('policy'),
    roles,
    approval: fc.constantFrom('before_call', 'before_call', 'none', 'deny'),
  }),
  move(1, { do: is('redefine') }),
)

test('whatever happens in whatever order, a call leaves at most once, as shown, in time and with its yes', () => {
  const seen = new Map<string, number>()
  const story = fc.record({
    kind: fc.constantFrom('http' as const, 'caller' as const),
    drill: fc.constantFrom(false, false, false, false, true),
    roles,
    moves: fc.array(moves, { minLength: 10, maxLength: 50, size: 'max' }),
  })
  fc.assert(
    fc.property(story, ({ kind, drill, roles, moves }) => {
      const directory = new Map<string, Person>(
        Object.entries(PEOPLE).map(([name, roles]) => [name, { name, roles }]),
      )
      let now = 0
      let today = { roles, approval: 'before_call' as Verdict['approval'], definition: 'first' }
      // The model: what was asked, and who said yes to exactly that.
      const model = { roles, amount: 0, yes: new Set<string>(), refused: false, sent: 0, deadline: LIFETIME }
      let action: Action = openAction(
        {
          id: 'act_1',
          agent: 'bot',
          run_id: null,
          requester: { name: REQUESTER, verified: true },
          tool: 'pay',
          kind,
          definition: 'first',
          arguments: { amount: 0 },
          salt: 'salt',
          policy_version: 'v',
          verdict: verdictFor(roles),
          drill: drill ? { flaw: 'amount', giveaway: '' } : undefined,
        },
        now,
        null,
      ).action

      for (const [index, move] of moves.entries()) {
        if (move.do === 'jump') now = Math.max(0, now + move.by)
        else if (move.do === 'policy') today = { ...today, roles: move.roles, approval: move.approval }
        else if (move.do === 'redefine') today = { ...today, definition: 'second' }
        else if (move.do === 'suspend') {
          const person = directory.get(move.by) as Person
          directory.set(move.by, { ...person, suspended: !person.suspended })
        } else {
          const verdict = verdictFor(today.roles, today.approval)
          const clearance: Clearance = {
            current: { ...today, verdict, timeout: 100, policy_version: 'v' },
            directory,
            held: move.held,
          }
          const decision = {
            type: 'decide',
            decision: move.do,
            by: move.by,
            via: 'token',
            directory,
            digest: move.stale ? 'other' : action.digest,
          }
          const commands = {
            approve: decision,
            reject: decision,
            respond: decision,
            edit: {
              ...decision,
              revision: {
                arguments: { amount: index + 1 },
                verdict: verdictFor(move.roles ?? []),
                salt: `s${index}`,
              },
            },
            release: { type: 'release', ...clearance },
            claim: { type: 'claim', arguments: { amount: move.stale ? -1 : model.amount }, ...clearance },
            finish: { type: 'finish', actor: 'yesonce', outcome: { status: move.status } },
            settle: { type: 'settle', person: directory.get(move.by), status: 'failed', message: 'Looked.' },
          }
          const command = commands[move.do as keyof typeof commands] ?? {
            type: move.do,
            actor: 'bot',
            why: '',
          }
          const before = action
          const step = transition(before, command as Command, now)
          action = step.action

          if (action.status !== before.status && action.status !== 'approved')
            expect(step.events).not.toEqual([])
          expect(action.expires_at).toBeLessThanOrEqual(before.expires_at)
          if (!step.refusal) {
            if (move.do === 'edit')
              Object.assign(model, { roles: move.roles, amount: index + 1, yes: new Set() })
            if (move.do === 'approve' || move.do === 'edit') model.yes.add(move.by)
            if (['reject', 'respond', 'cancel', 'expire', 'restore'].includes(move.do)) model.refused = true
            if (move.stale) expect(['approve', 'edit', 'reject', 'respond', 'claim']).not.toContain(move.do)
          }
          if (step.events.some(({ type }) => type === 'action.dispatched')) {
            const yes = [...model.yes].map((name) => directory.get(name) as Person)
            const counted = yes.filter(({ name, suspended }) => !suspended && name !== REQUESTER)
            expect(canSeat(model.roles, counted), 'no yes, no call').toBe(true)
            expect(
              today.approval === 'none' ||
                (today.approval === 'before_call' && canSeat(today.roles, counted)),
            ).toBe(true)
            expect([model.refused, drill, move.held]).toEqual([false, false, false])
            expect(++model.sent, 'one yes, one call').toBe(1)
            expect([action.arguments, today.definition], 'the call shown').toEqual([
              { amount: model.amount },
              'first',
            ])
            expect(now, 'silence means no').toBeLessThan(model.deadline)
          } else if (action.status === 'executing') expect(before.status).toBe('executing')
        }
      }
      seen.set(action.status, (seen.get(action.status) ?? 0) + 1)
    }),
    { seed: 20270104, numRuns: 4000 },
  )
  // The stories must reach every status, or the checks above would prove little.
  expect(seen.size).toBe(11)
  expect(seen.get('executed')).toBeGreaterThan(50)
})
