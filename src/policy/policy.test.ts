import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { callerTool, policyOf } from '../../test/support/policy.ts'
import { matcherOf } from '../config/entries.ts'
import { APPROVALS } from '../contract/verdict.ts'

const finance = { role: 'finance', count: 2 }
const routine = { name: 'routine', when: 'args.amount < 50', approval: 'none' }
const large = { name: 'large', when: 'args.amount > 500', approval: 'before_call', approvers: finance }
const from = (name) => ({ requester: { name, verified: false } })
const floor = (approval) => ({ floors: [{ kind: 'switch', name: 'each', approval, text: 'Switched.' }] })
const one = (approval, more) => policyOf({ tools: { t: callerTool(approval, more) } })

describe('rules', () => {
  test('the strictest match wins in any order, and an error never loosens', () => {
    const level = fc.constantFrom(...APPROVALS)
    const WHEN = { match: 'args.n == 1', miss: 'args.n == 2', error: 'args.absent > 1', text: 'args.s' }
    const rule = fc.record({ approval: level, outcome: fc.constantFrom(...Object.keys(WHEN)) })
    fc.assert(
      fc.property(level, fc.array(rule, { maxLength: 5 }), (own, drawn) => {
        const rules = drawn.map(({ approval, outcome }, n) => ({
          name: `r${n}`,
          approval,
          when: WHEN[outcome],
        }))
        const heard = drawn.filter(({ outcome }) => outcome !== 'miss')
        const levels = heard.map(({ approval }) => approval)
        if (heard.length === 0 || heard.some(({ outcome }) => outcome !== 'match')) levels.push(own)
        const verdict = one(own, { rules }).judge('t', { n: 1, s: 'true' })
        expect(verdict.approval).toBe(APPROVALS.findLast((approval) => levels.includes(approval)))
        expect(verdict.demands.length > 0).toBe(verdict.approval === 'before_call')
        expect(one(own, { rules: rules.toReversed() }).judge('t', { n: 1, s: 'true' })).toEqual(verdict)
      }),
      { seed: 1, numRuns: 150 },
    )
  })

  test("a rule with no reason keeps the tool's, if it asks for the same approval", () => {
    const policy = one('before_call', { rules: [routine, large] })
    expect([1, 900].map((amount) => policy.judge('t', { amount }).reasons[0].text)).toEqual([
      'The rule "routine" applies to this call.',
      'The rule "large" applies to this call. Under test.',
    ])
  })

  test('reasons quote no argument', () => {
    const rules = [{ name: 'keyed', when: 'args.table[args.key] > 1', approval: 'deny' }]
    const verdict = one('none', { rules }).judge('t', { table: {}, key: 'private' })
    expect(verdict.reasons[0].kind).toBe('rule_error')
    expect(JSON.stringify(verdict)).not.toContain('private')
  })

  test.each([
    'tool == "t" && agent == "support-bot"',
    'run.id == "r1" && run.untrusted && run.requester == "dana" && !run.requester_verified',
    'now.getHours("Europe/Berlin") == 13',
    'args.n == 750 && args.n in [1, 750] && args.n + 1.0 > 750',
    'args.to.all(a, a.matches("(?i)@EXAMPLE\\\\.com$")) && matches(args.to[0], "^a")',
    'cel.bind(first, args.to[0], first.matches("(?i)^A"))',
    '!has(args.constructor) && !("toString" in args)',
  ])('can read %s', (when) => {
    const call = { ...from('dana'), run: { id: 'r1', untrusted: true } }
    const { judge } = one('deny', { rules: [{ name: 'r', when, approval: 'none' }] })
    expect(judge('t', { n: 750, to: ['a@example.com'] }, call).approval).toBe('none')
  })

  test('a pattern that would backtrack for ever is answered', () => {
    const rules = [{ name: 'r', when: 'args.list.exists(s, s.matches("^(a+)+$"))', approval: 'deny' }]
    expect(one('none', { rules }).judge('t', { list: [`${'a'.repeat(100_000)}!`] }).approval).toBe('none')
  })

  test('allowing git status allows no more', () => {
    const when = 'shell_words(args.command).startsWith(["git", "status"])'
    const { judge } = one('before_call', { rules: [{ name: 'status', when, approval: 'none' }] })
    expect(judge('t', { command: 'git  status -s' }).approval).toBe('none')
    for (const command of ['git status; touch x', 'git status\ntouch x', 'git statusx', 'git', 7]) {
      expect(judge('t', { command }).approval).toBe('before_call')
    }
  })

  test('an argument named constructor cannot get past a rule', () => {
    const { judge } = one('none', { rules: [large] })
    for (const value of ['x', null, {}]) {
      expect(judge('t', { amount: 900, constructor: value }).approval).toBe('before_call')
    }
  })
})

describe('a rule that cannot work stops the load', () => {
  const input = {
    type: 'object',
    required: ['order'],
    properties: {
      amount: { type: 'number' },
      name: { type: 'string' },
      note: { type: ['string', 'null'] },
      meta: { type: 'object' },
      lines: { type: 'array', items: { type: 'object', properties: { price: { type: 'number' } } } },
    },
  }
  const load = (when) => one('none', { input, rules: [{ name: 'r', when, approval: 'deny' }] })

  test.each([
    ['args.amount >', /^yesonce.yaml:\d+:\d+: tools.t.rules\[0\].when: Does not parse/],
    ['args.amount + 1 > 5', /`args.amount \+ 1` can only error.*1\.0/],
    ['args.order * 2 > 5', /can only error/],
    ['args.amout > 5', /no field args.amout. Did you mean "amount"/],
    ['has(args.country)', /no field args.country/],
    ['args.lines.exists(l, l.prize > 5)', /Did you mean "price"/],
    ['args.name > 5', /can only error/],
    ['args.amount.matches("a")', /can only error/],
    ['args.name == 750', /never equal/],
    ['args.amount in ["1", "2"]', /never equal/],
    ['args.amount', /never true or false/],
    ['args.amount && true', /can only error/],
    ['amount > 5', /Use args.NAME/],
    ['run.untrustd', /Did you mean "untrusted"/],
    ['args.name.matches("(?=a)")', /regexp/],
    ['args.name.startswith("a")', /startswith/],
  ])('%s', (when, message) => expect(() => load(when)).toThrow(message))

  test.each([
    'args.amount == 750 || args.order == "A" || args.meta.anything > 1',
    'int(args.amount) % 2 == 0 && double(args.name) > 1.0',
    'args.note != null && args.note.size() > 3',
    'size(args.lines) > 0 && args.lines[0].price * 2.0 > args.amount',
    'args.lines.map(l, l.price).exists(p, p > 1) ? true : "a" in args.meta',
    'timestamp(args.name) < now - duration("1h")',
    'args.name.split("@")[1].lowerAscii() in ["example.com"]',
    'shell_words(args.name) == ["git", "status"] || shell_words(args.name)[0] == "ls"',
    'type(args.order) == string && args.name.split(",").join(" ") != ""',
    '["a"].join(args.name) == "" || size(args.lines + args.lines) > 1',
  ])('but %s loads', (when) => expect(() => load(when)).not.toThrow())

  test('as does a sum that is no number, or a misspelt schema', () => {
    const limits = [{ name: 'l', sum: 'args.name', max: 1, per: '1h', then: 'deny' }]
    expect(() => one('none', { input, limits })).toThrow(/limits\[0\].sum: This is never a number/)
    expect(() => one('none', { input: { requierd: ['a'] } })).toThrow(/tools.t.input: .*requierd/)
  })
})

describe('demands', () => {
  test("each match asks for its own approvers, or the tool's, and the shortest expiry wins", () => {
    const abroad = { name: 'abroad', when: 'has(args.country)', approval: 'before_call', expires_in: '5m' }
    const rules = [routine, { ...large, require: 'passkey' }, abroad]
    const { judge } = one('before_call', { approvers: { role: 'support' }, expires_in: '1h', rules })
    const support = [{ role: 'support', count: 1 }]
    expect(judge('t', { amount: 900, country: 'FR' })).toMatchObject({
      demands: [
        { source: 'rule:abroad', seats: support },
        { source: 'rule:large', seats: [finance] },
      ],
      expires_in: 300_000,
      passkey: true,
    })
    expect(judge('t', { amount: 90 })).toMatchObject({ demands: [{ source: 'tool' }], passkey: false })
    expect(judge('t', { amount: 9 })).toMatchObject({ approval: 'none', demands: [], expires_in: 3_600_000 })
  })

  test("a floor raises the verdict, by the agent's owner if nothing else asks", () => {
    const { judge } = one('none', { rules: [large], require: 'passkey' })
    expect(judge('t', { amount: 1 }, {}, floor('before_call'))).toMatchObject({
      demands: [{ source: 'tool', seats: [{ person: 'dana' }] }],
      passkey: true,
    })
    expect(judge('t', { amount: 900 }, {}, floor('before_call')).demands).toEqual([
      { source: 'rule:large', seats: [finance] },
    ])
    expect(judge('t', { amount: 900 }, {}, floor('deny'))).toMatchObject({ approval: 'deny', demands: [] })
  })

  test('a call that nobody could approve is denied and told why', () => {
    const { judge } = one('before_call', { approvers: finance })
    expect(judge('t', {}, from('omar')).reasons[0]).toMatchObject({
      kind: 'no_approver',
      text: expect.stringContaining('omar cannot approve their own'),
    })
    const directory = new Map(
      ['omar', 'ines'].map((name) => [name, { name, roles: ['finance'], suspended: name === 'ines' }]),
    )
    expect(judge('t', {}, {}, { directory }).approval).toBe('deny')
    const allowed = one('before_call', { approvers: finance, self_approval: true })
    expect(allowed.judge('t', {}, from('omar')).approval).toBe('before_call')
  })

  test("the requester's manager is found, or the call is denied", () => {
    const { judge } = one('before_call', { approvers: { manager_of: 'requester' } })
    expect(judge('t', {}, from('dana')).demands[0].seats).toEqual([{ person: 'omar' }])
    expect(judge('t', {}, from('omar')).reasons[0].text).toContain('omar has none')
    expect(judge('t')).toMatchObject({ approval: 'deny', demands: [] })
  })

  test('a question always waits, and its requester may answer', () => {
    expect(one('none', { caller: undefined, ask: true }).judge('t', {}, from('dana'))).toMatchObject({
      approval: 'before_call',
      decisions: ['respond', 'reject'],
      self_approval: true,
    })
  })
})

describe('limits', () => {
  const limit = {
    name: 'constructor',
    sum: 'args.amount',
    by: 'args.order',
    max: 0.3,
    per: '1h',
    then: 'before_call',
  }
  const { judge, probe } = one('none', { limits: [limit] })

  test('apply above max and on errors, but not to a call that is older', () => {
    const at = (total) => judge('t', {}, {}, { limitTotals: { constructor: total } }).approval
    expect([0.1 + 0.2, 0.31, null].map(at)).toEqual(['none', 'before_call', 'before_call'])
    expect(judge('t').approval).toBe('none')
  })

  test('add only numbers of zero or more', () => {
    const amounts = [5, 0, -1, '5', null].map((amount) => probe('t', { amount })[0].amount)
    expect(amounts).toEqual([5, 0, null, null, null])
  })

  test('keep one bucket for a value as text, across reloads', () => {
    const bucket = (order) => probe('t', { order })[0].bucket
    expect(bucket(42)).toBe(bucket('42'))
    expect(bucket({ a: 1, b: 2 })).toBe(bucket({ b: 2, a: 1 }))
    expect(bucket(42)).not.toBe(bucket(43))
    expect(probe('t', {})[0].bucket).toBeNull()
    expect(one('deny', { limits: [{ ...limit, max: 9 }] }).probe('t', { order: 42 })[0].bucket).toBe(
      bucket(42),
    )
  })
})

describe('names', () => {
  const classified = (approval, more) => ({ approval, reason: 'Under test.', ...more })
  const storm = { name: 'storm', max: 1, per: '1m', then: 'deny' }
  const { policy, judge, probe } = policyOf({
    servers: { files: { command: 'x' } },
    agents: {
      'support-bot': { owner: 'dana', tools: ['*'] },
      reader: { owner: 'dana', tools: ['files__read_*'] },
    },
    tools: {
      '*': callerTool('none'),
      'mcp__*': callerTool('before_call'),
      'files__read_*': classified('none', {
        untrusted: true,
        limits: [storm],
        rules: [{ name: 'keys', when: 'has(args.key)', approval: 'deny' }],
      }),
      'files__*_private': classified('before_call', { limits: [storm] }),
      files__list_private: classified('none'),
    },
  })

  test('an exact entry beats a pattern, and the strictest pattern wins', () => {
    expect(judge('files__list_private').approval).toBe('none')
    expect(judge('files__read_private').approval).toBe('before_call')
    expect(judge('mcp__github__merge').approval).toBe('before_call')
  })

  test("a looser pattern's rules, limits and cautions still hold", () => {
    expect(judge('files__read_private', { key: 1 }).approval).toBe('deny')
    expect(policy.tool('files__read_private').entry).toMatchObject({
      approval: 'before_call',
      untrusted: true,
    })
    const probes = probe('files__read_private')
    expect(new Set(probes.map(({ name }) => name)).size).toBe(2)
    for (const { name } of probes) {
      expect(judge('files__read_private', {}, {}, { limitTotals: { [name]: 2 } }).approval).toBe('deny')
    }
  })

  test("a caller pattern never classifies a server's tool", () => {
    expect(policy.tool('Bash').kind).toBe('caller')
    expect(policy.tool('files__delete').kind).toBe('mcp')
    expect(judge('files__delete').approval).toBe('before_call')
  })

  test('a tool outside the grants is denied', () => {
    expect(judge('files__read_a', {}, { agent: 'reader' }).approval).toBe('none')
    for (const agent of ['reader', 'constructor'])
      expect(judge('Bash', {}, { agent }).reasons[0].kind).toBe('grant')
  })

  test('odd names find nothing', () => {
    for (const name of ['', '*', 'a\nb', 'a'.repeat(257)]) expect(policy.tool(name)).toBeUndefined()
    for (const name of ['constructor', '__proto__']) expect(one('none').policy.tool(name)).toBeUndefined()
  })

  test('a pattern matches what its regular expression would', () => {
    const word = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 })
    fc.assert(
      fc.property(word('a', 'b', '*'), word('a', 'b'), (pattern, name) => {
        expect(matcherOf(pattern)(name)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name))
      }),
      { seed: 1, numRuns: 2000 },
    )
  })
})
