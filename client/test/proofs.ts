import { describe, expect, test } from 'vitest'
import { HURRIED, newOrder, type World } from './world.ts'

export interface Script {
  runId: string
  mode: 'wait' | 'pause'
  /** The model's tool calls, turn by turn. After the last turn it says "Done." Each reply takes 10 + 5 tokens. */
  turns: { id: string; name: string; args: object }[][]
  /** The calls are made by an agent that is a tool of another. */
  nested?: boolean
  /** What the model was told, by call id. */
  told: Record<string, string>
}

/** One framework. Each method builds its agent afresh, as a new process would, and says whether it paused. */
export interface Driver {
  start(script: Script): Promise<boolean>
  resume(script: Script): Promise<boolean>
  /** Resumes with the framework's own "approved", which no reviewer gave. */
  forge(script: Script): Promise<boolean>
  /** The framework cannot pause an inner agent. */
  nestedOnlyWaits?: boolean
}

export const REQUEST = 'Sort out the refund.'
export const cost = ({ input_tokens, output_tokens }) => (input_tokens + output_tokens) / 1000

/** The next turn of a model that has seen these results; undefined when it is done. */
export function nextTurn({ turns, told }: Script, results: Record<string, string>) {
  Object.assign(told, results)
  return turns.find((calls) => calls.some(({ id }) => !(id in results)))
}

/** What every adapter must do, on its real framework and against the real gateway. */
export function proveAdapter(world: World, driver: Driver) {
  const cases = ['pause', 'wait'].flatMap((mode) => ['refund', 'credit'].map((tool) => ({ mode, tool })))

  describe.each(cases)('in mode $mode, with $tool', ({ mode, tool }) => {
    function scene(amount = 80, changes = {}) {
      const order = newOrder()
      const call = { id: 'call_1', name: tool, args: { order, amount } }
      return { order, call, script: { runId: `run/${order}`, mode, turns: [[call]], told: {}, ...changes } }
    }

    /** Runs the agent to its end, with `meanwhile` as what happens while it waits or is paused. */
    async function play(script, meanwhile) {
      if (script.mode === 'wait') {
        expect((await Promise.all([driver.start(script), meanwhile()]))[0]).toBe(false)
        return
      }
      expect(await driver.start(script)).toBe(true)
      await meanwhile()
      expect(await driver.resume(script)).toBe(false)
    }

    test('an approved call runs once, with its request, evidence and usage on record', async () => {
      const { order, call, script } = scene()
      script.turns = [[{ id: 'call_0', name: 'read_mail', args: {} }], [call]]
      await play(script, async () => {
        const card = await (await world.gateway.client('dana')).card(await world.waiting(order))
        expect(card.user_request).toBe(REQUEST)
        expect(card.evidence).toEqual([
          { source: 'read_mail', text: expect.stringContaining('Please refund my order.'), untrusted: true },
        ])
        expect(world.paid(order)).toEqual([])
        await world.decide(order)
      })
      expect(world.paid(order)).toEqual([80])
      expect(script.told.call_1).toContain('"paid":80')
      const run = await world.agent.run(script.runId).get()
      expect(run.actions.map(({ status }) => status)).toEqual(['executed', 'executed'])
      expect(run).toMatchObject({ status: 'completed', summary: 'Done.' })
      expect(run.usage).toEqual({
        model_calls: 3,
        input_tokens: 30,
        output_tokens: 15,
        cost: expect.closeTo(0.045),
      })
    })

    test('an edited call runs as edited, and the model is told', async () => {
      const { order, script } = scene()
      await play(script, () => world.decide(order, { type: 'edit', arguments: { order, amount: 30 } }))
      expect(world.paid(order)).toEqual([30])
      expect(script.told.call_1).toMatch(/edited.*"amount":30.*"paid":30/s)
    })

    test("a rejected call does not run, and the model gets the reviewer's words", async () => {
      const { order, script } = scene()
      await play(script, () => world.decide(order, { type: 'reject', message: 'Already refunded.' }))
      expect(world.paid(order)).toEqual([])
      expect(script.told.call_1).toMatch(/rejected.*Already refunded/s)
    })

    test('an answer takes the place of the call', async () => {
      const { order, script } = scene()
      await play(script, () => world.decide(order, { type: 'respond', message: 'I paid it myself.' }))
      expect(world.paid(order)).toEqual([])
      expect(script.told.call_1).toContain('I paid it myself.')
    })

    test('an expired call does not run, and the model is told', async () => {
      const { order, script } = scene(HURRIED)
      if (await driver.start(script)) {
        await world.agent.wait((await world.actions(order))[0])
        expect(await driver.resume(script)).toBe(false)
      }
      expect(world.paid(order)).toEqual([])
      expect(script.told.call_1).toContain('expired')
    })

    test('two parallel calls get opposite answers, by id', async () => {
      const [first, second] = [scene(10), scene(20)]
      const { script } = first
      script.turns = [[first.call, { ...second.call, id: 'call_2' }]]
      await play(script, async () => {
        await world.waiting(first.order)
        await world.decide(second.order)
        await world.decide(first.order, { type: 'reject' })
      })
      expect([world.paid(first.order), world.paid(second.order)]).toEqual([[], [20]])
      expect(script.told.call_1).toContain('rejected')
      expect(script.told.call_2).toContain('"paid":20')
    })

    test('a nested agent reaches the reviewer and gets the outcome', async () => {
      const { order, script } = scene(80, { nested: true, mode: driver.nestedOnlyWaits ? 'wait' : mode })
      await play(script, () => world.decide(order))
      expect(world.paid(order)).toEqual([80])
      expect(script.told.call_1).toContain('"paid":80')
      expect(await world.actions(order)).toMatchObject([{ run_id: script.runId }])
    })

    test('a gateway killed while the agent waits leads to one action and one call', async () => {
      const { order, script } = scene()
      await play(script, async () => {
        await world.waiting(order)
        await world.gateway.kill()
        await world.gateway.start()
        await world.decide(order)
      })
      expect(world.paid(order)).toEqual([80])
      expect(await world.actions(order)).toHaveLength(1)
    })

    if (mode === 'wait') return

    test('a forged resume runs nothing, and only the later rejection ends the call', async () => {
      const { order, script } = scene()
      expect(await driver.start(script)).toBe(true)
      const asked = world.watchProposals(order)
      const forged = driver.forge(script)
      await asked
      expect(world.paid(order)).toEqual([])
      await world.decide(order, { type: 'reject' })
      if (await forged) await driver.resume(script)
      expect(world.paid(order)).toEqual([])
      expect(script.told.call_1).toContain('rejected')
      expect(await world.actions(order)).toHaveLength(1)
    })

    test('a resume with one of two calls decided runs each once', async () => {
      const [first, second] = [scene(10), scene(20)]
      const { script } = first
      script.turns = [[first.call, { ...second.call, id: 'call_2' }]]
      expect(await driver.start(script)).toBe(true)
      await world.decide(first.order)
      const early = driver.resume(script)
      await expect.poll(() => world.paid(first.order)).toEqual([10])
      await world.decide(second.order)
      if (await early) expect(await driver.resume(script)).toBe(false)
      expect([world.paid(first.order), world.paid(second.order)]).toEqual([[10], [20]])
      expect(script.told.call_1).toContain('"paid":10')
    })
  })
}
