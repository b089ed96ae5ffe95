import { generateKeyPairSync } from 'node:crypto'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { RawJson } from '../core/raw-json.ts'
import {
  openCheckpoint,
  parseVerifierKey,
  signCheckpoint,
  VerificationError,
  verifierKey,
} from './checkpoint.ts'
import { toEntry } from './entry.ts'
import { ERASED, leafText, lineOf } from './line.ts'
import { Frontier, leafHash } from './tree.ts'
import { LogVerifier } from './verify.ts'

const { privateKey } = generateKeyPairSync('ed25519')
const key = parseVerifierKey(verifierKey('yesonce/test', privateKey).text)
const events = [
  { type: 'policy.loaded', actor: 'yesonce' },
  {
    type: 'action.requested',
    actor: 'bot',
    action_id: 'a',
    facts: { tool: 'pay' },
    content: { to: 'Zoë\u2028' },
  },
  { type: 'action.approved', actor: 'dana', action_id: 'a', facts: { roles: ['support'] } },
  {
    type: 'action.executed',
    actor: 'yesonce',
    action_id: 'a',
    content: { result: new RawJson('{\r\n"id":1234567890123456789}') },
  },
  { type: ERASED, actor: 'omar', action_id: 'a', facts: { entries: [2] } },
]
const entries = events.map((event, index) =>
  toEntry(event, index + 1, 1_800_000_000_000 + index, `salt${index}`),
)
const hashOf = (entry) => leafHash(leafText(entry))
const linesOf = (entries) => entries.map((entry) => lineOf(entry, hashOf(entry)))
const erasing = (seq) => linesOf(entries.with(seq - 1, { ...entries[seq - 1], salt: null, content: null }))
const lines = linesOf(entries)

function checkpointOf(entries) {
  const tree = new Frontier()
  for (const entry of entries) tree.append(hashOf(entry))
  return signCheckpoint('yesonce/test', { size: tree.size, root: tree.root() }, privateKey)
}

function verify(lines, checkpoint = checkpointOf(entries), older = []) {
  const verifier = new LogVerifier(checkpoint, older)
  for (const line of lines) verifier.add(line)
  return verifier.finish()
}

describe('the log', () => {
  test('has a format that never changes', () => {
    expect(leafText(entries[2])).toBe(
      '{"seq":3,"at":"2027-01-15T08:00:00.002Z","type":"action.approved","actor":"dana","action_id":"a","roles":["support"],"content_hash":null}',
    )
    expect(lines[3]).toMatch(
      /,"leaf_hash":"[\w-]{43}","salt":"salt3","content":{"result":{ {2}"id":1234567890123456789}}}$/,
    )
  })

  test("refuses a fact that would hide one of the entry's own members", () => {
    expect(() => toEntry({ type: 'x', actor: 'y', facts: { actor: 'z' } }, 1, 0, 's')).toThrow(/actor/)
  })

  test('verifies, and says how much of it the checkpoint leaves out', () => {
    expect(verify(lines)).toEqual({ covered: 5, uncovered: 0, erased: 0, restarts: [] })
    expect(verify(lines, checkpointOf(entries.slice(0, 3)))).toMatchObject({ covered: 3, uncovered: 2 })
    expect(verify([], checkpointOf([]))).toMatchObject({ covered: 0 })
  })

  test.each([
    ['a changed fact', lines.with(2, lines[2].replace('dana', 'omar')), /^Entry 3 was changed/],
    ['changed content', lines.with(1, lines[1].replace('Zoë', 'Eve')), /^Entry 2 was changed/],
    [
      'added content',
      lines.with(2, lines[2].replace(/}$/, ',"salt":"s","content":{}}')),
      /^Entry 3 was changed/,
    ],
    ['an added member', lines.with(2, lines[2].replace(/}$/, ',"actor":"omar"}')), /^Entry 3 was changed/],
    ['a dropped entry', lines.toSpliced(1, 1), /^Entry 2 was dropped or moved/],
    ['a repeated entry', lines.toSpliced(1, 0, lines[1]), /^Entry 3 was dropped or moved/],
    ['a cut', lines.slice(0, 4), /^Entry 5 is missing/],
    ['a rewrite with fresh hashes', linesOf(entries.with(2, { ...entries[2], actor: 'omar' })), /rewritten/],
    ['content removed without an entry', erasing(4), /^Entry 4 has lost its content/],
  ])('fails with %s', (_, log, complaint) => {
    expect(() => verify(log)).toThrow(complaint)
  })

  test('fails with any one character changed, added or dropped', () => {
    const change = fc.tuple(fc.nat(4), fc.nat(), fc.nat(1), fc.string({ maxLength: 1 }))
    fc.assert(
      fc.property(change, ([index, pick, dropped, added]) => {
        const at = pick % lines[index].length
        const line = lines[index].slice(0, at) + added + lines[index].slice(at + dropped)
        fc.pre(line !== lines[index])
        expect(() => verify(lines.with(index, line))).toThrow(VerificationError)
      }),
      { seed: 1, numRuns: 2000 },
    )
  })

  test('accepts an erasure only if the checkpoint covers its entry', () => {
    expect(verify(erasing(2))).toMatchObject({ erased: 1 })
    expect(() => verify(erasing(2), checkpointOf(entries.slice(0, 4)))).toThrow(/^Entry 2 has lost/)
  })

  test('proves that it only grew since an older checkpoint', () => {
    const older = checkpointOf(entries.slice(0, 3))
    expect(verify(lines, checkpointOf(entries), [older]).covered).toBe(5)
    const forged = entries.with(2, { ...entries[2], actor: 'omar' })
    expect(() => verify(linesOf(forged), checkpointOf(forged), [older])).toThrow(/1 to 3 .* older checkpoint/)
    expect(() => verify(lines, older, [checkpointOf(entries)])).toThrow(/shrank/)
  })
})

describe('a checkpoint', () => {
  const { note } = checkpointOf(entries)

  test('opens as editors save it, and beside the signature of a witness', () => {
    const witnessed = `${note}— witness.example ${Buffer.alloc(68).toString('base64')}\n`
    for (const text of [note, `\ufeff${note.replaceAll('\n', '\r\n')}`, note.trim(), witnessed]) {
      expect(openCheckpoint(text, key).size).toBe(5)
    }
  })

  test('does not open once changed, or with another key', () => {
    const stranger = generateKeyPairSync('ed25519').publicKey
    expect(() => openCheckpoint(note.replace('\n5\n', '\n4\n'), key)).toThrow(/was changed/)
    expect(() => openCheckpoint(note, verifierKey('yesonce/test', stranger))).toThrow(/did not sign/)
    expect(() => openCheckpoint(note, verifierKey('yesonce/other', privateKey))).toThrow(/the key is for/)
    expect(() => openCheckpoint('hello', key)).toThrow(/not a signed note/)
  })

  test("has keys like the example in Go's sumdb/note package", () => {
    const text = 'PeterNeumann+c74f20a3+ARpc2QcUPDhMQegwxbzhKqiBfsVkmqq/LDE4izWy10TW'
    expect(parseVerifierKey(`${text}\r\n`).text).toBe(text)
    expect(() => parseVerifierKey(text.replace('c74f', 'c74e'))).toThrow(/damaged/)
  })
})
