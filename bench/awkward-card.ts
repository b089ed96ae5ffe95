// Reads cards that hold about a megabyte of awkward text. Reports the processor time of each, and the most that
// was spent without a turn for other requests. Usage: npx tsx bench/awkward-card.ts
import type { Json } from '../src/contract/json.ts'
import { stringify } from '../src/core/raw-json.ts'
import { readCard } from '../src/gateway/inbox/card.ts'
import { post, TestGateway } from '../test/support/gateway.ts'
import { startUpstream } from '../test/support/upstream.ts'
import { processorTime } from './processor-time.ts'

const BYTES = 1_000_000
const filled = (text: string): string => text.repeat(BYTES / Buffer.byteLength(text))
const numbered = (count: number, name: (n: number) => Json): Json[] =>
  Array.from({ length: count }, (_, n) => name(n))

/** Each is both the argument and the untrusted result that came before it. */
const VALUES: Record<string, Json> = {
  prose: filled('Please refund order 1001 to ann@example.com, as agreed. '),
  'one letter a word': filled('a '),
  Chinese: filled('北京银行'),
  'look-alike letters': filled('pаy '),
  'no-break spaces': filled('é\u00A0'),
  'stacked accents': `a${filled('\u0301\u0316')}`,
  ligatures: filled('\uFDFA'),
  '45,000 addresses': numbered(45_000, (n) => `u${n}@example.com`),
  '140,000 numbers': numbered(140_000, (n) => n),
  '140,000 numbers, 50 deep': numbered(50, Number).reduce<Json>(
    (inner) => [inner],
    numbered(140_000, (n) => n),
  ),
}

let said = ''
const upstream = await startUpstream({ '/read': (response) => response.end(said) })
const test = await TestGateway.start({
  tools: {
    read: post(`${upstream.origin}/read`, 'none', { untrusted: true }),
    send: post(upstream.origin, 'before_call'),
  },
})
const dana = { kind: 'person', name: 'dana', roles: ['support'], via: 'token' } as const
for (const [index, [name, value]] of Object.entries(VALUES).entries()) {
  said = JSON.stringify({ value })
  await test.propose('read', {}, { run_id: `run-${index}` })
  const { action_id } = await test.propose('send', { value }, { run_id: `run-${index}` })
  const read = async (): Promise<string> => stringify(await readCard(test.gateway, dana, action_id))
  await read()
  const { total, longestTurn } = await processorTime(read)
  console.log(`${name}: ${total.toFixed(0)} ms, at most ${longestTurn.toFixed(0)} ms at a time`)
}
await test.stop()
upstream.stop()
