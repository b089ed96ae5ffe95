import { test, vi } from 'vitest'
import { proveAiSdk } from '../../test/ai-proofs.ts'

vi.mock('ai', () => import('ai7'))

if (Number.parseInt(process.versions.node, 10) >= 22) {
  proveAiSdk(await import('ai7'), (await import('ai7/test')).MockLanguageModelV4, await import('./ai.ts'))
} else {
  test.skip('AI SDK 7 needs Node 22 or later')
}
